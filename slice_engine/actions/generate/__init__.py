"""Stage 2: ask for candidate bodies, run them against the examples, and choose one."""

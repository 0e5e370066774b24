"""Stage 1: structure a docstring into segments, examples, conditions and a functional view."""

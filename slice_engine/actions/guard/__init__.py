"""Stage 3: screen guards, try them, and put them into a function."""

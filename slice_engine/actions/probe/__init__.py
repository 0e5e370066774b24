"""Run a function on inputs that its contract allows, and hold it to the rest of its promise."""

"""Make a check and a docstring that differ agree again, by changing either one."""

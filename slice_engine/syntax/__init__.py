"""Find functions and their docstrings in Python text, and edit them."""

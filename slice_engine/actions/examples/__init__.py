"""Run the examples in docstrings."""

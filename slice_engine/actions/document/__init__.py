"""Write the conditions that the code checks into the docstring."""

"""Which checks does the docstring leave out, and how are they put into words?"""

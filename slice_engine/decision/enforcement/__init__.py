"""Does the code enforce what the docstring says?"""

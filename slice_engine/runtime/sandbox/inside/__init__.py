"""The side that runs in the project's interpreter. It keeps to the standard library of Python 3.9.

It is loaded under a name of its own, so its imports are relative.
"""

"""The side that runs inside the project's tests, copied beside a `sitecustomize` that starts it.

It keeps to the standard library of Python 3.9, and imports little until a watched file is loaded.
"""

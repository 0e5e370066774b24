def double(n):
    """Return n times two. n must be an integer.

    >>> double(4)
    8
    """

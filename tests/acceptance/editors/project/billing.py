def split_bill(total, people):
    """Return what each person pays, rounded to cents.

    total must not be negative. people must be a positive integer.

    >>> split_bill(30, 4)
    7.5
    >>> split_bill(10, 3)
    3.33
    """

"""Three stubs for `slice generate`. Each docstring is the whole specification."""


def mean(values):
    """Return the arithmetic mean of the values.

    values must be a non-empty list of numbers.

    >>> mean([1, 2, 3])
    2.0
    >>> mean([2.5])
    2.5
    """


def chunks(items: list, size: int) -> list[list]:
    """Split items into consecutive lists of the given size. The last one may be shorter.

    Args:
        items: What to split.
        size: The length of each list. Must be a positive integer.

    >>> chunks([1, 2, 3, 4, 5], 2)
    [[1, 2], [3, 4], [5]]
    >>> chunks([], 3)
    []
    """


def discounted(price, percent):
    """Return the price after taking off the percentage.

    price must not be negative, and percent must be between 0 and 100.

    discounted(200, 25) = 150.0
    discounted(80, 0) = 80.0
    """

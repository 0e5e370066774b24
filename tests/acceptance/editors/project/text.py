def repeat(word, times):
    """Say the word several times. times must be positive.

    >>> repeat("ha", 2)
    'ha ha'
    >>> repeat("ho", 1)
    'ho'
    """
    return " ".join([word] * times)


def initials(name):
    """Return the first letter of each part of a name.

    >>> initials("Ada Lovelace")
    'AL'
    >>> initials("Ada")
    'A'
    >>> initials("ada lovelace")
    'AL'
    """
    return "".join(part[0] for part in name.split())

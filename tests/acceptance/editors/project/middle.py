def middle(a: int, b: int) -> int:
    """Return the whole number that lies halfway between a and b."""

def postage(weight: int):
    """Return the price of a parcel in cents."""
    if weight < 0:
        raise ValueError("weight must not be negative")
    return 400 + 1000 // weight

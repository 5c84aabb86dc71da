import mpmath


def agrees(found, expected, digits):
    """Whether a Quantity or a number equals the expected one to this many significant digits."""
    value, expected = getattr(found, "value", found), mpmath.mpmathify(expected)
    if mpmath.isinf(expected):
        return value == expected
    return abs(value - expected) <= abs(expected) * mpmath.mpf(10) ** (1 - digits)

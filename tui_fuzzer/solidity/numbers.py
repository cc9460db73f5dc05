"""Numbers, as Solidity source."""

_ROUND = 6


def scientific(number: int) -> str:
    """5e18, or the plain digits of a number that is not so round."""
    digits = str(number).rstrip("0")
    zeros = len(str(number)) - len(digits)
    return f"{digits}e{zeros}" if number and zeros >= _ROUND else str(number)


def spelled(number: int) -> str:
    """As `scientific`, but the largest value of an unsigned type goes by its name, and so has that type."""
    bits = number.bit_length()
    return f"type(uint{bits}).max" if bits >= 32 and bits % 8 == 0 and number == 2**bits - 1 else scientific(number)

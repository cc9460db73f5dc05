"""Numbers, as Solidity source."""

_ROUND = 6


def spelled(number: int) -> str:
    """Exact, and short where it can be: 5e18, type(uint128).max."""
    bits, digits = number.bit_length(), str(number).rstrip("0")
    if bits >= 32 and bits % 8 == 0 and number == 2**bits - 1:
        return f"type(uint{bits}).max"
    zeros = len(str(number)) - len(digits)
    return f"{digits}e{zeros}" if number and zeros >= _ROUND else str(number)

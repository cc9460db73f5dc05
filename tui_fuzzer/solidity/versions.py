"""Which EVM versions each solc knows."""

_FIRST_SOLC = {
    "homestead": (0, 4, 21),
    "tangerineWhistle": (0, 4, 21),
    "spuriousDragon": (0, 4, 21),
    "byzantium": (0, 4, 21),
    "constantinople": (0, 4, 22),
    "petersburg": (0, 5, 5),
    "istanbul": (0, 5, 14),
    "berlin": (0, 8, 5),
    "london": (0, 8, 7),
    "paris": (0, 8, 18),
    "shanghai": (0, 8, 20),
    "cancun": (0, 8, 24),
    "prague": (0, 8, 27),
    "osaka": (0, 8, 29),
}


def evm_version_for(solc: str, wanted: str) -> str:
    """The wanted EVM version if this solc knows it, and otherwise the newest that it does, as forge chooses."""
    known = [name for name, first in _FIRST_SOLC.items() if first <= tuple(map(int, solc.split(".")))]
    return wanted if wanted in known else known[-1]

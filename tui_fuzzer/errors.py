"""The two ways in which work ends early."""


class FuzzerError(Exception):
    """A failure that the user can act on. It is shown as a few lines, with no traceback."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause}\n{remedy}".strip())
        self.cause = cause
        self.remedy = remedy


class Stopped(Exception):
    """The user stopped the work."""

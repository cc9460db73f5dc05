"""Why a harness cannot be used."""

from collections.abc import Collection, Sequence

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.foundry.target import describe_errors
from tui_fuzzer.results import Diagnostic


class Uncompilable(FuzzerError):
    def __init__(self, errors: Sequence[Diagnostic]) -> None:
        remedy = "If you edited that file, correct it, or delete it to have it generated afresh."
        is_ours = all("/fuzz/" in error.file for error in errors)
        super().__init__(f"The harness does not compile:\n{describe_errors(errors)}", remedy if is_ours else "")
        self.errors = errors


class Outdated(FuzzerError):
    """What the project keeps no longer works with the contract. Writing it afresh would hide that."""

    def __init__(self, folder: str, problem: str, properties: Collection[str] = ()) -> None:
        affected = f"\nThat affects {', '.join(sorted(properties))}." if properties else ""
        remedy = "If you meant to change the contract, run again with --accept-changes. Nothing was rewritten."
        super().__init__(f"The harness in {folder} {problem}{affected}", remedy)

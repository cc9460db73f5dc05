"""Which parts of forge-std a model's test may use. Each release adds helpers, so all that is not listed is refused."""

import re
from collections.abc import Iterable, Iterator

from tui_fuzzer.solidity.tokens import function_spans
from tui_fuzzer.suite.guard_cheatcodes import VM_NAMES
from tui_fuzzer.suite.guard_code import Code

_ALLOWED = re.compile(
    r"assert(?!EqCall)\w*|assume(No|Payable|Unused|AddressIsNot)\w*|(target|exclude)[A-Z]\w*|fail(ed)?|_?bound\w*"
    r"|deal(ERC\d+)?|hoax|startHoax|changePrank|skip|rewind|make(Addr|AddrAndKey|Account)|computeCreate2?Address|hashInitCode"
    r"|noGasMetering|(DS)?Test|TestBase|Std(Assertions|Cheats|Invariant|Style|Utils)|std(Error|Math)|(safe)?console2?"
    r"|MockERC\d+"
)


class TestLibrary:
    __test__ = False

    def __init__(self, files: Iterable[Code]) -> None:
        self._contracts: set[str] = set()
        self._inherited: set[str] = set()
        for code in files:
            self._contracts |= {code.at(index + 1) for index in code.find("contract", "library")}
            self._inherited |= set(_inheritable(code))

    def refused_in(self, code: Code) -> Iterator[int]:
        """Where `code` uses a part that is not listed."""
        own = {code.at(index + 1) for index in code.find("contract", "library", "interface", "struct")}
        for index, name in enumerate(code.texts):
            before = code.at(index - 1)
            if _ALLOWED.fullmatch(name) or name in VM_NAMES or before in ("function", "modifier"):
                continue
            is_reached = before != "." or code.at(index - 2) in ("super", "this", *self._contracts)
            if is_reached and (name in self._inherited or name in self._contracts - own):
                yield index


def _inheritable(code: Code) -> Iterator[str]:
    """The functions and modifiers that a test gets from its bases."""
    for start in code.find("abstract"):
        opening = next((index for index in range(start, len(code.texts)) if code.at(index) == "{"), start)
        body = range(opening, code.closer(opening))
        yield from (code.at(index + 1) for index in code.find("modifier") if index in body)
        for span in function_spans(code.tokens):
            if span.start in body and "private" not in code.texts[span.start : span.stop]:
                yield code.at(span.start + 1)

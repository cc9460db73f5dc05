"""What a generated harness offers to the code that builds on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.solidity.contract import Contract, Function

if TYPE_CHECKING:
    from tui_fuzzer.harness.builtins_file import BuiltinsFile

GUESS_MARK = "@dev A guess for this contract, so a failure may be no bug."
"""In the comment of a built-in property that does not surely apply."""
RESTATEMENT_MARK = "@dev It restates the code, so that a later change is noticed."
"""In the comment of one that can only fail on today's code if we misread that."""

StandInKind = Literal["erc20", "erc721", "erc4626", "weth", "feed", "project", "stub"]


@dataclass(frozen=True)
class StandIn:
    """A dependency that `setUp` deploys, under the state variable `name`."""

    name: str
    type: str
    kind: StandInKind
    has_price: bool = False
    """Whether it has `standInPrice()` and `setStandInPrice(uint256)`."""


@dataclass(frozen=True)
class Deployment:
    """A `setUp` that is known to run."""

    target: Contract
    """What the user pointed at."""
    deployed: Contract
    """What the variable `target` holds: the same contract, or the wrapper of a library or an abstract contract."""
    setup_contract: str
    setup_path: str
    files: Mapping[str, str]
    """By path from the project root: the generated text of the setup and of all that it imports from the harness."""
    stand_ins: tuple[StandIn, ...] = ()
    initializer: Function | None = None
    initializer_arguments: tuple[str, ...] = ()
    """Solidity expressions, valid wherever the setup is inherited."""
    type_imports: Mapping[str, str] = field(default_factory=dict)
    """The file from which to import `deployed.name`, each top-level name in its ABI, and each stand-in's type."""

    @property
    def tokens(self) -> list[StandIn]:
        return [each for each in self.stand_ins if each.kind in ("erc20", "erc4626", "weth")]


@dataclass(frozen=True)
class Action:
    """One kind of call that the handler can make."""

    signature: str
    function: Function | None
    """None for what the world does: time passing, a donation, a new price."""


@dataclass(frozen=True)
class Harness:
    deployment: Deployment
    study: Study
    handler_contract: str
    handler_path: str
    actions: tuple[Action, ...]
    builtins_path: str
    covered: frozenset[tuple[str, str]]
    """What built-in properties already check: a signature, with a quantity's name or a topic such as `access`."""
    plain_builtins: str
    """The built-in properties as the generator would write them today. Empty if this run adds none."""
    files: Mapping[str, str]
    """The text of every harness file, with the user's edits."""
    calls_path: str
    builtins: "BuiltinsFile"
    accepts_changes: bool = False
    notes: tuple[str, ...] = ()
    """What the user should be told about their files."""

    @property
    def kept(self) -> frozenset[str]:
        """The names of the built-in properties that the project had before this run, and that have held."""
        return self.builtins.earlier & self.builtins.record.held

    @property
    def handler_paths(self) -> tuple[str, ...]:
        """The files that add actions."""
        return tuple(path for path in (self.calls_path, self.handler_path) if path in self.files)

    @property
    def handler_contracts(self) -> tuple[str, ...]:
        return f"{self.deployment.target.name}Calls", self.handler_contract

    def with_builtins(self, builtins: "BuiltinsFile") -> "Harness":
        return replace(self, builtins=builtins, files={**self.files, self.builtins_path: builtins.text})

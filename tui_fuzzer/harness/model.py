"""What a generated harness offers to the code that builds on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from tui_fuzzer.solidity.contract import Contract, Function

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


ArgumentKind = Literal["caller", "account", "contract", "amount", "ether", "id", "time", "choice", "other"]


@dataclass(frozen=True)
class Argument:
    name: str
    type: Literal["address", "uint256", "int256", "bytes32"]
    kind: ArgumentKind


@dataclass(frozen=True)
class Action:
    """One call that the handler can make."""

    name: str
    """Such as `tryDeposit`. It takes `arguments` and returns whether the call succeeded."""
    picker: str
    """Such as `pickDeposit`. It takes `arguments` and returns them with every seed resolved."""
    arguments: tuple[Argument, ...]
    function: Function | None
    """None for what the world does: time passing, a donation, a new price."""


@dataclass(frozen=True)
class Builtin:
    name: str
    statement: str
    certain: bool
    """Whether the rule surely applies to this contract. A guess is at most `suspect`."""
    covers: frozenset[str] = frozenset()
    """Names of the target's functions and getters whose relation it already checks."""


@dataclass(frozen=True)
class Harness:
    deployment: Deployment
    handler_contract: str
    handler_path: str
    actions: tuple[Action, ...]
    builtins_path: str | None
    builtins: tuple[Builtin, ...]
    files: Mapping[str, str]
    """The generated text of every harness file, the deployment's included."""

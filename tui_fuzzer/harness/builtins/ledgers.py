"""How each function treats a total and the ledgers that it may add up: in step, or not, and why that may be meant."""

from dataclasses import dataclass
from itertools import product

from tui_fuzzer.harness.builtins.documentation import is_named_after, is_said_to_be_current, why_cumulative
from tui_fuzzer.harness.builtins.phases import closes, gates_of
from tui_fuzzer.harness.builtins.records import spends_without_debit
from tui_fuzzer.harness.study.effects import Effects, Write
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import SENDER
from tui_fuzzer.solidity.contract import Function


def move_together(effects: Effects, total: int | None, part: int | None) -> bool:
    return any(_alike(one, other) for one in effects.writes_to(total) for other in effects.writes_to(part))


def _alike(total: Write, part: Write) -> bool:
    if total.change == "set":
        return total.target in total.amount.parts and part.target in total.amount.parts
    is_same_way = part.change == total.change or (part.change, total.change) == ("set", "raise")
    return is_same_way and part.amount == total.amount


@dataclass(frozen=True)
class Booking:
    """What one function does to a total and its parts."""

    study: Study
    function: Function
    total: Quantity
    parts: tuple[Quantity, ...]

    @property
    def effects(self) -> Effects:
        return self.study.effects(self.function)

    @property
    def of_total(self) -> list[Write]:
        return self.effects.writes_to(self.total.place)

    @property
    def of_parts(self) -> list[Write]:
        return [write for part in self.parts for write in self.effects.writes_to(part.place)]

    @property
    def elsewhere(self) -> list[Write]:
        own = [*self.of_total, *self.of_parts]
        return [write for write in self.effects.writes if write not in own]

    @property
    def lowers_total(self) -> bool:
        return bool(self.of_total) and all(write.change == "lower" for write in self.of_total)

    @property
    def is_paired(self) -> bool:
        return any(_alike(one, other) for one, other in product(self.of_total, self.of_parts))

    @property
    def is_in_step(self) -> bool:
        if not self.of_total:
            changes = {write.change for write in self.of_parts}
            return "lower" in changes and len(changes) > 1  # A transfer.
        return self.is_paired and not self._forked

    @property
    def is_plainly_out_of_step(self) -> bool:
        """Whether it leaves out one side of the books. Amounts that merely look different may be equal."""
        if not self.of_total:
            return not self.is_in_step
        amounts = [write.amount for write in self.of_total if write.change == "lower"]
        return any(spends_without_debit(self.effects, part.place, amounts) for part in self.parts)

    def excuse(self) -> str:
        """Why a function that is not in step may be right. Empty if nothing shows that."""
        name = self.total.name
        if not self.of_total:
            return self._why_total_stays()
        if not self.of_parts:
            return self._why_parts_stay()
        if self._resets and not any(SENDER in write.target.operands for write in self.of_parts):
            return f"it sets {name} afresh"
        if any(write.change != "lower" for write in self._forked):
            counts_another = any(other.keyed and _alike(one, other) for one, other in self._beside_total)
            return f"{name} counts other amounts than these" if counts_another or not self._is_named else ""
        amounts = {part for write in (*self.of_total, *self.of_parts) for part in write.amount.parts}
        fees = [write for write in self.elsewhere if write.change == "raise" and write.amount.number is None]
        is_split = not self.is_paired and any(fee.amount in amounts for fee in fees)
        return "it books a part of the amount elsewhere" if is_split else ""

    @property
    def _is_named(self) -> bool:
        return is_named_after(self.total, self.parts[0])

    @property
    def _beside_total(self) -> list[tuple[Write, Write]]:
        return list(product(self.of_total, self.elsewhere))

    @property
    def _resets(self) -> bool:
        return any(w.clears or (w.change == "set" and w.target not in w.amount.parts) for w in self.of_total)

    @property
    def _forked(self) -> list[Write]:
        """Writes whose counterpart is in another branch, as when one total counts two ledgers, or a part of one."""
        pairs = [(one, other) for one, other in product(self.of_total, self.of_parts) if _alike(one, other)]
        matched = {write for one, other in pairs if one.branch == other.branch for write in (one, other)}
        return [write for pair in pairs for write in pair if write not in matched]

    def _why_total_stays(self) -> str:
        study, name = self.study, self.total.name
        raisers = [f for f in study.writers(self.total.place) if study.effects(f).writes_to(self.total.place, "raise")]
        earlier = {gate for each in raisers for gate in gates_of(study, each)}
        if set(gates_of(study, self.function)) - earlier and all(closes(study, each) for each in raisers):
            return f"{name} is final by the time that it can be called"
        if any(self.total.place in each.places for each in gates_of(study, self.function)):
            return f"{name} decides whether it can be called"
        # A share of a pot that shrinks needs a total that shrinks with it.
        shares = [send.amount for send in self.effects.sends if self.total.place in send.amount.places]
        shrinking = {write.place for write in self.elsewhere if write.change == "lower"}
        if any(not share.has("balance") and not share.places & shrinking for share in shares):
            return f"it pays a share of a fixed pot, for which {name} must stay"
        amounts = {write.amount for write in self.of_parts}
        counted = [write.place for write in self.elsewhere if write.change == "raise" and write.amount in amounts]
        if any(self._stays_counted(place) for place in counted):
            return "it books the amount elsewhere"
        return ""

    def _stays_counted(self, place: int) -> bool:
        """Whether the place leaves the total later, or tallies what went out beside a total of what came in."""
        runs = map(self.study.effects, self.study.changers)
        lowered = [{write.place for write in run.writes if write.change == "lower"} for run in runs]
        either = [places for places in lowered if places & {place, self.total.place}]
        return not either or any({place, self.total.place} <= places for places in either)

    def _why_parts_stay(self) -> str:
        part = self.parts[0]
        if reason := why_cumulative(part):
            return reason
        if self.is_plainly_out_of_step:
            return ""
        is_plain = all(write.amount.kind in ("argument", "value") for write in self.of_total) and not self._resets
        is_withdrawal = self.lowers_total and any(send.party == SENDER for send in self.effects.sends)
        is_withdrawal = is_withdrawal and not self.study.is_privileged(self.function)
        is_said = self._is_named or (self.lowers_total and is_said_to_be_current(self.total, part))
        if is_plain and (is_said or is_withdrawal) and not any(write.keyed for write in self.elsewhere):
            return ""
        return f"it changes {self.total.name} for no one account"

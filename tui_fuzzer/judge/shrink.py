"""Makes a failing sequence as short, and its values as ordinary, as the same failure allows."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

from eth_abi.abi import is_encodable

from tui_fuzzer.judge.steps import NOBODY, Step, is_address, types_in

# A removed step leaves a gap, so that edits found on one version still fit the next.
Steps = tuple[Step | None, ...]
Edit = Callable[[Steps], Steps]
Fails = Callable[[list[list[Step]]], list[bool]]

LEAST_ORDINARY, MOST_ORDINARY = 10**3, 10**24
_MAX_PASSES = 5


def shrink(steps: Sequence[Step], fails: Fails, accounts: Sequence[str]) -> list[Step]:
    """`fails` replays many sequences at once. `accounts` are the named ones to prefer."""
    current: Steps = tuple(steps)
    for _ in range(_MAX_PASSES):
        before = current
        while (shorter := _improved(current, list(_removals(current)), fails)) != current:
            current = shorter
        current = _improved(current, list(_simplifications(current, accounts)), fails)
        if current == before:
            break
    return _present(current)


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def numbers_in(step: Step) -> list[int]:
    return [value for value in leaves(step.arguments) if type(value) is int] + ([step.ether] if step.ether else [])


def accounts_in(step: Step) -> list[str]:
    caller = [step.caller] if step.way in ("perform", "plan") and step.caller != NOBODY else []
    return caller + [value for value in leaves(step.arguments) if is_address(value)]


def substituted(value: Any, old: object, new: object) -> Any:
    if isinstance(value, tuple):
        return tuple(substituted(item, old, new) for item in value)
    return new if type(value) is type(old) and value == old else value


def with_arguments(step: Step, arguments: Sequence[Any]) -> Step:
    """An argument that does not fit its type stays as it was."""
    triples = zip(types_in(step.signature), arguments, step.arguments, strict=True)
    return replace(
        step, arguments=tuple(new if new == old or is_encodable(kind, new) else old for kind, new, old in triples)
    )


def _improved(steps: Steps, options: list[tuple[Hashable, Edit]], fails: Fails) -> Steps:
    """Take the first edit of each kind that keeps the failure, then as many of those together as do."""
    tried = {edited: (kind, edit) for kind, edit in reversed(options) if (edited := edit(steps)) != steps}
    results = zip(tried.values(), fails([_present(each) for each in tried]), strict=True)
    edits = list(reversed(dict(option for option, failed in results if failed).values()))
    combined = list(accumulate(edits, lambda current, edit: edit(current), initial=steps))
    together = zip(combined[2:], fails([_present(each) for each in combined[2:]]), strict=True)
    return [*combined[:2], *(each for each, failed in together if failed)][-1]


def _present(steps: Steps) -> list[Step]:
    return [step for step in steps if step]


def _removals(steps: Steps) -> Iterator[tuple[Hashable, Edit]]:
    def remove(index: int, current: Steps) -> Steps:
        return (*current[:index], None, *current[index + 1 :])

    def renumber(index: int, current: Steps) -> Steps:
        """Without the call that made one thing, later things have lower ids."""
        later = (
            step and with_arguments(step, [v - 1 if type(v) is int and 0 < v < 50 else v for v in step.arguments])
            for step in current[index + 1 :]
        )
        return (*current[:index], None, *later)

    for index, step in reversed(list(enumerate(steps[:-1]))):
        if step and step.way != "plan":
            yield index, partial(remove, index)
            yield index, partial(renumber, index)


def _simplifications(steps: Steps, accounts: Sequence[str]) -> Iterator[tuple[Hashable, Edit]]:
    def everywhere(old: object, new: object, current: Steps) -> Steps:
        return tuple(step and _swapped(step, old, new) for step in current)

    def at(index: int, change: Callable[[Step], Step], current: Steps) -> Steps:
        return tuple(change(step) if step and place == index else step for place, step in enumerate(current))

    present = _present(steps)
    numbers = [number for step in present if step.way != "check" for number in numbers_in(step)]
    for number in dict.fromkeys(numbers):
        yield from ((number, partial(everywhere, number, simpler)) for simpler in _simpler(number))
    named = [account for step in present for account in accounts_in(step)]
    free = [account for account in accounts if account not in named]
    for account, spare in zip((each for each in dict.fromkeys(named) if each not in accounts), free, strict=False):
        yield account, partial(everywhere, account, spare)
    for index, step in enumerate(steps):
        if step and step.reentry:
            yield (index, "reentry"), partial(at, index, partial(replace, reentry=b""))
        if step and step.way != "check":
            for position, value in enumerate(step.arguments):
                for other in _alternatives(value, step, numbers, accounts):
                    yield (index, position), partial(at, index, partial(_one_argument, position, other))


def _alternatives(value: Any, step: Step, numbers: Sequence[int], accounts: Sequence[str]) -> Sequence[object]:
    """For one argument alone: something else where it repeats a number or an account, or nothing for a list."""
    if type(value) is int:
        return _simpler(value)[:3] if numbers.count(value) > 1 else []
    if is_address(value):
        named = accounts_in(step)
        return [each for each in accounts if each not in named][:2] if named.count(value) > 1 else []
    return [value[:0]] if isinstance(value, bytes | tuple | str) else []


def _one_argument(position: int, value: object, step: Step) -> Step:
    is_sized = isinstance(value, bytes) and types_in(step.signature)[position] != "bytes"
    return (
        step if is_sized else with_arguments(step, (*step.arguments[:position], value, *step.arguments[position + 1 :]))
    )


def _swapped(step: Step, old: object, new: object) -> Step:
    if step.way == "check":
        return step
    step = with_arguments(step, substituted(step.arguments, old, new))
    return replace(
        step,
        ether=substituted(step.ether, old, new) if step.ether else 0,
        caller=step.caller if step.way == "direct" else substituted(step.caller, old, new),
    )


def _simpler(number: int) -> list[int]:
    size, sign = abs(number), -1 if number < 0 else 1
    units = [10 ** max(len(str(size)) - kept, 0) for kept in (1, 2)]
    rounded = [size // unit * unit + extra for unit in units for extra in (0, unit)]
    magnitude = len(str(size))
    exponents = [*range(4), *range(6, 40, 3), *range(max(magnitude - 3, 0), magnitude + 1)]
    candidates = {2, LEAST_ORDINARY + 1, *rounded, *(10**exponent for exponent in exponents)}
    return [sign * each for each in sorted(candidates, key=_awkwardness) if _awkwardness(each) < _awkwardness(size)]


def _awkwardness(size: int) -> tuple[int, int, int]:
    """Ordinary amounts come first: if a failure needs a zero or dust, that tells us something."""
    kind = 0 if LEAST_ORDINARY <= size <= MOST_ORDINARY else 1 if size else 2
    return kind, len(str(size).rstrip("0")), size

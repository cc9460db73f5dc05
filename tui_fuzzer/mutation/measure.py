"""The mutation score of a suite."""

from collections.abc import Sequence
from functools import cached_property

from tui_fuzzer.events import Emit, PhaseChanged
from tui_fuzzer.harness.handler import signature_of
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.mutation.plant import plant
from tui_fuzzer.mutation.scoring import Kept, Trial
from tui_fuzzer.results import Mutant, MutationScore, Status
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.suite.builtins import builtins_survey
from tui_fuzzer.suite.suite import Suite


class Mutation:
    def __init__(self, suite: Suite, emit: Emit) -> None:
        self._suite = suite
        self._emit = emit
        self._harness = suite.judge.harness
        deployed, focus = self._harness.deployment.deployed, suite.judge.effort.focus
        only = next((each for each in deployed.functions if each.abi.name == focus), None)
        self.planted = plant(self._harness.deployment.target, only)
        self._kills: dict[int, set[str]] = {}
        self._timeouts: set[int] = set()
        self._tried: set[str] = set()

    def measure(self) -> MutationScore:
        """The first time every mutant is tried. After that, new properties are tried on the survivors."""
        kept = self.kept()
        numbers = (
            [n for n in self._kills if not self._kills[n]] if self._kills else range(1, len(self.planted.mutants) + 1)
        )
        trial = self.trial(kept)
        # With no property, the mutants are still compiled: those that do not compile count for nothing.
        if kept or not self._kills:
            trial.run(numbers)
        self._tried |= {testable.name for each in kept for testable in each.testables}
        self._kills |= trial.kills
        self._timeouts |= trial.timeouts
        return self._score()

    def trial(self, kept: Sequence[Kept]) -> Trial:
        def focus_of(number: int) -> str | None:
            function = self.function_at(self.planted.mutants[number - 1])
            return function.abi.name if function else None

        return Trial(self._suite.judge, self.planted, kept, focus_of, lambda phase: self._emit(PhaseChanged(phase)))

    def kept(self) -> list[Kept]:
        suite = self._suite
        surveys = [builtins_survey(suite.judge), suite.judge.survey(suite.file.path, suite.file.text)]
        holding = {
            each.name for each in suite.verdicts.properties.values() if each.file and each.status is Status.HOLDS
        }
        return [
            Kept(survey, contract, testables)
            for survey in surveys
            if isinstance(survey, Survey)
            for contract in survey.test_contracts
            if (
                testables := [t for t in survey.testables if t.contract is contract and t.name in holding - self._tried]
            )
        ]

    def function_at(self, mutant: Mutant) -> Function | None:
        """The callable function with the least code that runs the mutant's line."""
        actions = (action.function for action in self._harness.actions if action.function)
        running = [function for function in actions if mutant.line in self._lines.get(function, ())]
        return min(running, key=lambda function: len(self._lines[function]), default=None)

    @cached_property
    def _lines(self) -> dict[Function, set[int]]:
        """The lines of the target's file that each external function may run."""
        deployment = self._harness.deployment
        program, found = deployment.deployed.program, {}
        for function in (
            *deployment.deployed.functions,
            *self._harness.study.changers,
            deployment.deployed.constructor,
        ):
            parts = program.reachable(function.node, deployment.deployed.node) if function.node else []
            own = [
                (program.line_of(each), program.text_of(each))
                for each in parts
                if program.path_of(each) == deployment.target.path
            ]
            found[function] = {line for first, text in own for line in range(first, first + text.count("\n") + 1)}
        return found

    def _unreached(self) -> set[int]:
        """Lines that no successful call, and no getter that the tests name, could have run."""
        calls, texts = self._suite.verdicts.calls, " ".join([self._suite.file.text, *self._harness.files.values()])

        def has_run(function: Function) -> bool:
            count = calls.get(signature_of(function))
            return bool(count.ok) if count else function.abi.name == "constructor" or f"{function.abi.name}(" in texts

        return set().union(*self._lines.values()) - set().union(
            *(lines for each, lines in self._lines.items() if has_run(each))
        )

    def _score(self) -> MutationScore:
        mutants = {number: self.planted.mutants[number - 1] for number in sorted(self._kills)}
        alive = [number for number in mutants if not self._kills[number]]
        names = sorted(self._tried.union(*self._kills.values()))
        return MutationScore(
            killed=len(mutants) - len(alive),
            total=len(mutants),
            survivors=tuple(mutants[number] for number in alive if number not in self._timeouts),
            timeouts=tuple(mutants[number] for number in alive if number in self._timeouts),
            kills={
                name: tuple(each for number, each in mutants.items() if name in self._kills[number]) for name in names
            },
            unreached_lines=tuple(sorted(self._unreached() & {mutants[number].line for number in alive})),
        )

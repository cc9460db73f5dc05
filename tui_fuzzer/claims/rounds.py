"""Asks the model one round of questions under a schema, and has execution sift its answers."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tui_fuzzer.claims import english
from tui_fuzzer.claims.language import Claim, Option
from tui_fuzzer.claims.question import Question
from tui_fuzzer.claims.questions import questions
from tui_fuzzer.claims.rendering import as_solidity, name_of, statement_of
from tui_fuzzer.claims.translation import Meaning, meanings
from tui_fuzzer.claims.vocabulary import Vocabulary
from tui_fuzzer.events import (
    ASKING,
    Emit,
    ModelReading,
    PhaseChanged,
    ReplyFinished,
    RuleTranslated,
    ToolAnswered,
    ToolCalled,
)
from tui_fuzzer.foundry.formatting import formatted
from tui_fuzzer.harness.builtins.documentation import sentences
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.judge.backing import Standing
from tui_fuzzer.llm.briefing import Briefing
from tui_fuzzer.llm.budget import clip, estimate_tokens
from tui_fuzzer.llm.client import Model
from tui_fuzzer.llm.messages import Message
from tui_fuzzer.results import Origin, Status
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.members import members_of
from tui_fuzzer.solidity.names import unused
from tui_fuzzer.suite.ledger import Provenance
from tui_fuzzer.suite.suite import Suite

QUESTION = "question"

_SYSTEM = """Complete each sentence about the contract truthfully, as JSON. For example:
After a successful burn(amount), totalSupply... {"answer": "decreases by amount"}
After a successful setLimit(limit), dailyLimit... {"answer": "is set to limit"}
After a successful mint(amount), balanceOf(caller)... {"answer": "increases by amount"}
Who may call setLimit(limit)? {"answer": "only owner"}
burn(amount) must revert when... {"answer": "amount is above balanceOf(caller)"}"""
PER_ROUND = 8
_MAX_QUESTIONS = 24
_ANSWER_TOKENS = 160
_QUESTION_TOKENS = 500
_NONE = "none of these"
# Documentation gives a claim standing only if it spells out nearly every word of the names involved.
_WELL_SAID = 0.9
_CLEAR = 0.75


@dataclass(frozen=True)
class _Proposal:
    claim: Claim
    provenance: Provenance
    weaker: tuple[Claim, ...] = ()


@dataclass
class Rounds:
    model: Model
    suite: Suite
    briefing: Briefing
    emit: Emit
    asked: set[str]
    before_request: Callable[[], object]
    """Lets the user's steering in."""
    budget: int = _MAX_QUESTIONS
    _waiting: list[_Proposal] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._vocabulary = Vocabulary(self.suite.judge.harness)

    @property
    def is_exhausted(self) -> bool:
        return not self._waiting and not self._next_questions()

    def can_express(self, sentence: str) -> bool:
        return bool(meanings(sentence, self._vocabulary))

    def translate(self, rules: Sequence[str]) -> None:
        proposals = []
        for rule in rules:
            found = meanings(rule, self._vocabulary)
            chosen = self._choose(f'The user\'s rule is: "{rule}" Which check says the same?', found) if found else None
            proposals += [
                _Proposal(claim, Provenance(Origin.USER, Standing.STATED, rule))
                for claim in (chosen.claims if chosen else ())
            ]
            if chosen:
                self.emit(RuleTranslated(rule, " ".join(map(statement_of, chosen.claims)), name_of(chosen.claims[0])))
            else:
                self.emit(RuleTranslated(rule, None))
        self._submit(proposals)

    def round(self, about: Sequence[tuple[str, Function]] = ()) -> None:
        """`about` pairs a remark with the function to ask about because of it."""
        proposals, self._waiting = self._waiting, []
        for remark, function in about:
            question = next((each for each in self._open_questions() if each.function is function), None)
            proposals += self._ask(question, remark) if question else []
        for _ in range(0 if about else PER_ROUND):
            self.before_request()
            for question in self._next_questions()[:1]:
                self.budget -= 1
                proposals += self._ask(question)
        self._submit(proposals)

    def _open_questions(self) -> list[Question]:
        focus = self.suite.judge.effort.focus
        found = [*self._documented(), *questions(self._vocabulary)]
        in_scope = (each for each in found if not focus or (each.function and each.function.abi.name == focus))
        return [each for each in in_scope if each.text not in self.asked]

    def _next_questions(self) -> list[Question]:
        """What the user spoke of comes first. With rules, nothing else is asked."""
        said = english.stems(" ".join([*self.briefing.rules, *self.briefing.steering]))

        def overlap(question: Question) -> int:
            return len(
                english.stems(" ".join(claim.words for option in question.options.values() for claim in option.claims))
                & said - _COMMON
            )

        found = sorted(self._open_questions(), key=lambda each: -overlap(each)) if self.budget > 0 else []
        return [each for each in found if overlap(each) or not self.briefing.rules]

    def _documented(self) -> Iterator[Question]:
        vocabulary = self._vocabulary
        docs: list[tuple[str, Function | Quantity | None]] = [(vocabulary.harness.deployment.target.doc, None)]
        docs += [(each.doc, each) for each in vocabulary.functions] + [
            (each.function.doc, each) for each in vocabulary.quantities
        ]
        for doc, subject in docs:
            for sentence in sentences(doc):
                # A sentence about one particular number states a special case.
                found = [each for each in meanings(sentence, vocabulary, subject) if each.fit >= _WELL_SAID]
                if found and not re.search(r"\bof `?(\d|zero|type\()", sentence):
                    options = {each.words: Option(each.claims) for each in found[:3]}
                    function = getattr(found[0].claims[0], "function", None)
                    yield Question(
                        f'The documentation says: "{sentence}" Which check says the same?',
                        {**options, _NONE: Option()},
                        function,
                        sentence,
                    )

    def _choose(self, text: str, found: Sequence[Meaning]) -> Meaning | None:
        options = {each.words: each for each in found}
        # A small model turns down even a reading that restates the sentence word for word.
        choices = [*options, _NONE] if found[0].fit < _CLEAR else list(options)
        return options.get(self._answer(text, choices) if len(choices) > 1 else choices[0])

    def _ask(self, question: Question, remark: str = "") -> list[_Proposal]:
        option = question.options.get(self._answer(question.text, list(question.options), remark), Option())
        standing = Standing.STATED if question.source or option.is_backed else Standing.GUESSED
        return [
            _Proposal(claim, Provenance(Origin.MODEL, standing, question.source), option.weaker)
            for claim in option.claims
        ]

    def _answer(self, text: str, options: Sequence[str], remark: str = "") -> str:
        self.before_request()
        self.emit(PhaseChanged(ASKING))
        self.emit(ToolCalled(QUESTION, text))
        listed = clip(f"{remark} {text}".strip(), _QUESTION_TOKENS // 2)
        # On a CPU, reading the options takes longer than answering. The schema holds a completion to them anyway.
        listed += "" if text.endswith("...") else "".join(f"\n- {each}" for each in options)
        opening = self.briefing.opening(
            self.model.window - _QUESTION_TOKENS - _ANSWER_TOKENS - estimate_tokens(_SYSTEM) - 40,
            self.suite.findings,
            f"{text} {remark}",
        )
        messages = [Message("system", f"{opening}\n\n{_SYSTEM}"), Message("user", clip(listed, _QUESTION_TOKENS))]
        schema = {
            "type": "object",
            "properties": {"answer": {"type": "string", "enum": options}},
            "required": ["answer"],
        }
        reply = self.model.chat(
            messages,
            max_tokens=_ANSWER_TOKENS,
            schema=schema,
            temperature=0,
            on_reading=lambda tokens, seconds: self.emit(ModelReading(tokens, seconds)),
        )
        self.asked.add(text)
        answer = ""
        with suppress(ValueError, KeyError, TypeError):
            answer = str(json.loads(reply.text)["answer"])
        self.emit(ReplyFinished("", reply.tokens, reply.tokens_per_second))
        self.emit(ToolAnswered(QUESTION, answer if answer in options else "no usable answer", answer in options))
        return answer

    def _submit(self, proposals: Sequence[_Proposal]) -> None:
        suite, named = self.suite, dict[str, _Proposal]()
        suite.take_edits()
        said = {each.statement for each in suite.verdicts.properties.values()}
        taken = {member.name for member in members_of(suite.file.text)} | set(suite.verdicts.properties)
        for proposal in proposals:
            if statement_of(proposal.claim) not in said or proposal.provenance.origin is Origin.USER:
                said.add(statement_of(proposal.claim))
                named[unused(name_of(proposal.claim), {*taken, *named})] = proposal
        if not named:
            return
        study, harness = self._vocabulary.study, self._vocabulary.harness
        functions = "\n\n".join(
            as_solidity(each.claim, name, each.provenance.source, study) for name, each in named.items()
        )
        (text,) = formatted(
            [f"contract FuzzTest is {harness.handler_contract} {{\n{functions}\n}}\n"], suite.judge.workspace.cancel
        )
        written = suite.write(
            text, lambda member: named[member.name].provenance if member.name in named else Provenance(), sift=True
        )
        for name, proposal in named.items():
            verdict = suite.verdicts.properties.get(name)
            if written.result == "stale":
                self._waiting.append(proposal)
            elif verdict and verdict.status is Status.INVALID:
                self._waiting += [_Proposal(claim, proposal.provenance) for claim in proposal.weaker]


_COMMON = english.stems("after never most least equals same stays any call account caller rises falls is zero the")

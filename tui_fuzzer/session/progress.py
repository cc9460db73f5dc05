"""What a run has done so far. It outlives a change of model or target, and is rebuilt from the journal on resuming."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tui_fuzzer import events
from tui_fuzzer.agent.conversation import Conversation
from tui_fuzzer.agent.habits import Habits
from tui_fuzzer.claims.rounds import QUESTION
from tui_fuzzer.results import Property, Tokens

RULE_PREFIX = "rule:"


@dataclass
class Progress:
    conversation: Conversation
    rules: list[str]
    turns: int = 0
    tokens: Tokens = field(default_factory=Tokens)
    steering: list[str] = field(default_factory=list)
    pending: dict[int, str] = field(default_factory=dict)
    translated: dict[str, bool] = field(default_factory=dict)
    """For each rule that has been put to the model, whether a claim could express it."""
    asked: set[str] = field(default_factory=set)
    habits: Habits = field(default_factory=Habits)
    versions: list[str] = field(default_factory=list)
    properties: tuple[Property, ...] = ()
    has_moved_to_claims: bool = False

    def follow(self, event: events.Event) -> None:
        """Keeps up with the engine's own events."""
        match event:
            case events.TurnStarted():
                self.turns = event.turn
            case events.ReplyFinished(tokens=tokens):
                self.tokens = Tokens(self.tokens.prompt + tokens.prompt, self.tokens.output + tokens.output)
            case events.PropertiesJudged():
                self.properties = event.properties
            case events.RuleTranslated(rule=rule):
                self.translated[rule] = event.translation is not None
                self.rules += [rule] if rule not in self.rules else []
            case events.SteeringDelivered(text=text) if text.lower().startswith(RULE_PREFIX):
                self.rules += [rule] if (rule := text[len(RULE_PREFIX) :].strip()) and rule not in self.rules else []
            case events.SteeringDelivered():
                self.steering.append(event.text)

    def replay(self, history: Sequence[events.Event]) -> None:
        question = ""
        for event in history:
            self.follow(event)
            match event:
                case events.MessageRecorded():
                    self.conversation.restore(event)
                    self.habits.recall(self.conversation.messages[-1])
                case events.SteeringChanged():
                    self.pending = dict(event.pending)
                case events.TestFileChanged() if self.versions[-1:] != [event.text]:
                    self.versions.append(event.text)
                case events.ToolCalled():
                    question = event.detail
                case events.ToolAnswered(name=name) if name == QUESTION:
                    self.asked.add(question)
                case events.ModelReady():
                    self.has_moved_to_claims = event.mode == "claims"

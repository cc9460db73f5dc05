"""What the model is told in the tool loop. A CPU reads about eight tokens a second, so every word counts."""

from collections.abc import Sequence

from tui_fuzzer.agent.sketch import Sketch
from tui_fuzzer.agent.topics import Topic, in_words
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.llm.outline import described
from tui_fuzzer.llm.tools import WRITE
from tui_fuzzer.solidity.contract import Contract, Function
from tui_fuzzer.solidity.members import without_comments
from tui_fuzzer.text import one_line, shorten

_LONGEST_CODE = 700

REPEAT_WARNING = (
    "Warning: you already wrote that, apart from names, comments or spacing. "
    "Change your approach: one more repeat ends the run."
)
NUDGE = "No property of yours holds yet. Send one, as in the example."
DEPLOYMENT_DROPPED = "With your constructor and setUp dropped, on the `target` that is already deployed:"
UNREADABLE_CALL = "Your tool call could not be read. Send one test, as in the example."


def task(harness: Harness, examples: Sequence[Sketch]) -> str:
    tokens = "".join(f", {each.name}" for each in harness.deployment.tokens)
    shown = "\n".join(each.as_json() for each in examples)
    return f"""Write fuzz tests for {harness.deployment.target.path}, one in each reply. \
State one short guarantee about one value, then assert it. \
The fuzzer calls the function with random arguments, from a random msg.sender. \
The assertion runs if the call succeeded. old(x) is x before the call. For example:
{shown}
For other tests call {WRITE}: `contract FuzzTest is {harness.handler_contract}` has target, admin, alice, bob{tokens}.
If a test is invalid, fix it. Never weaken a failing assertion."""


def question(topic: Topic, contract: Contract) -> str:
    """The comment is repeated, since a small model attends to what it read last."""
    name = topic.function.abi.name
    asked = f"What exactly is {topic.value} now?" if topic.value else "Which limit must have been respected?"
    return f"{described(contract, topic.function)}\nA call to {name} has just succeeded. {asked}"


def started_guarantee(topic: Topic) -> str:
    """Without it, a small model describes a call that is refused."""
    return (
        f"After a successful {topic.function.abi.name}, {in_words(topic.value)} "
        if topic.value
        else f"A successful {topic.function.abi.name} never "
    )


def second_try(function: Function, contract: Contract) -> str:
    """A first try is blind, so that it cannot copy a bug."""
    code = one_line(without_comments(contract.program.text_of(function.node))) if function.node else ""
    return f"That assertion is wrong. Read the code, and send another:\n{shorten(code, _LONGEST_CODE)}"


def no_function(sketch: Sketch) -> str:
    return f"The fuzzer cannot call `{shorten(one_line(sketch.function), 40)}`. Name a function of the contract."


def rule_request(rule: str, name: str) -> str:
    return f'Write a test named {name} that checks exactly this rule of the user\'s: "{rule}"'


def edit_notice(text: str) -> str:
    lead = "The user has edited or kept the test file, and their functions stay as they are. It now reads:"
    return f"{lead}\n```solidity\n{text}\n```"

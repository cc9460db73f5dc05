import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tui_fuzzer.llm.messages import Reply, ToolCall
from tui_fuzzer.llm.recovery import draft_so_far, recover
from tui_fuzzer.results import Tokens
from tui_fuzzer.solidity.members import members_of
from tui_fuzzer.solidity.syntax import parse

FUNCTION = """function testFuzz_pay(uint96 amount) public {
    (bool ok,) = address(target).call{value: amount}("");
    assertEq(target.total(), amount, "total, {sic}");
}"""
FILE = f"""// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {{Test}} from "forge-std/Test.sol";

contract FuzzTest is Test {{
{FUNCTION}
}}"""
OTHER = "function invariant_solvent() public view {\n    assertGe(target.total(), 0);\n}"

READ = ToolCall("read_file", {"path": "src/Vault.sol"})
RUN = ToolCall("run_forge_test")
READ_JSON = '{"name": "read_file", "arguments": {"path": "src/Vault.sol"}}'
RUN_JSON = '{"name": "run_forge_test", "arguments": {}}'


def write(content):
    return ToolCall("write_fuzz_test", {"content": content})


def write_json(content):
    return json.dumps({"name": "write_fuzz_test", "arguments": {"content": content}})


def recovered(text, calls=(), cut=None):
    return recover(Reply(text, tuple(calls), Tokens(), 0, cut))


def stripped(calls):
    return [ToolCall(call.name, {key: value.strip() for key, value in call.arguments.items()}) for call in calls]


WRITES = {
    "json": write_json(FILE),
    "fenced json": f"```json\n{write_json(FILE)}\n```",
    "tags": f"<tool_call>\n{write_json(FILE)}\n</tool_call>",
    "arguments as a string": json.dumps({"name": "write_fuzz_test", "arguments": json.dumps({"content": FILE})}),
    "raw newlines": write_json(FILE).replace("\\n", "\n"),
    "bare quotes": '{"name": "write_fuzz_test", "arguments": {"content": "' + FILE + '"}}',
    "backticks": '{"name": "write_fuzz_test", "arguments": {"content": `' + FILE + "`}}",
    "single quotes": repr({"name": "write_fuzz_test", "arguments": {"content": FILE}}),
    "last brace missing": write_json(FILE)[:-1],
    "escaped twice": write_json(json.dumps(FILE)[1:-1]),
    "fence inside the argument": write_json(f"```solidity\n{FILE}\n```"),
    "arguments alone": json.dumps({"content": FILE}),
    "python": f"write_fuzz_test({FILE!r})",
    "python with a keyword": f'write_fuzz_test(content="""{FILE}""")',
    "xml": f"<function=write_fuzz_test>\n<parameter=content>\n{FILE}\n</parameter>\n</function>",
    "fenced contract": f"```solidity\n{FILE}\n```",
    "fence with no language": f"```\n{FILE}\n```",
    "bare contract": FILE,
    "empty call beside a block": f'{{"name": "write_fuzz_test", "arguments": {{}}}}\n```solidity\n{FILE}\n```',
}
CALLS = {
    **{name: (text, [write(FILE)]) for name, text in WRITES.items()},
    "read": (READ_JSON, [READ]),
    "list": (f"[{READ_JSON}, {RUN_JSON}]", [READ, RUN]),
    "several objects": (f"{READ_JSON}\n{RUN_JSON}", [READ, RUN]),
    "several tags": (f"<tool_call>{READ_JSON}</tool_call><tool_call>{RUN_JSON}</tool_call>", [READ, RUN]),
    "said twice": (f"{RUN_JSON}\n{RUN_JSON}", [RUN]),
    "parameters": (READ_JSON.replace("arguments", "parameters"), [READ]),
    "function wrapper": (f'{{"type": "function", "function": {READ_JSON}}}', [READ]),
    "tool_calls wrapper": (f'{{"tool_calls": [{{"function": {READ_JSON}}}]}}', [READ]),
    "name as the key": ('{"read_file": {"path": "src/Vault.sol"}}', [READ]),
    "flat": ('{"tool": "read_file", "file": "src/Vault.sol"}', [READ]),
    "no arguments": ('{"name": "run_forge_test"}', [RUN]),
    "needless arguments": ('{"name": "run_forge_test", "arguments": {"path": "x"}}', [RUN]),
    "unquoted keys": ("{name: 'read_file', arguments: {path: 'src/Vault.sol',},}", [READ]),
    "python read": ('read_file("src/Vault.sol")', [READ]),
    "python in a fence": ("```python\nread_file(path='src/Vault.sol')\nrun_forge_test()\n```", [READ, RUN]),
    "fenced function": (f"```solidity\n{FUNCTION}\n```", [write(FUNCTION)]),
    "bare function": (FUNCTION, [write(FUNCTION)]),
    "two bare functions": (f"{FUNCTION}\n\n{OTHER}", [write(f"{FUNCTION}\n\n{OTHER}")]),
    "two blocks": (f"```sol\n{FUNCTION}\n```\n```sol\n{OTHER}\n```", [write(f"{FUNCTION}\n\n{OTHER}")]),
    "block, then a run": (f"```solidity\n{FILE}\n```\n{RUN_JSON}", [write(FILE), RUN]),
}


@pytest.mark.parametrize(("text", "calls"), CALLS.values(), ids=CALLS)
def test_each_form_gives_its_calls_and_leaves_the_prose(text, calls):
    alone, amid = recovered(text), recovered(f"Here's my plan.\n{text}\nThat's all.")
    assert (stripped(alone.calls), alone.malformed, alone.prose) == (calls, None, "")
    assert (stripped(amid.calls), amid.malformed) == (calls, None)
    assert amid.prose.split() == ["Here's", "my", "plan.", "That's", "all."]


def test_native_calls_are_checked_like_the_others():
    result = recovered("Reading.", [ToolCall("read_file", {"file": "src/Vault.sol"}), ToolCall("write_fuzz_test")])
    assert (result.prose, result.calls) == ("Reading.", (READ,))
    assert '"content"' in result.malformed


def test_a_native_write_wins_over_a_block_in_the_text():
    assert recovered(f"```solidity\n{OTHER}\n```", [write(FILE)]).calls == (write(FILE),)


@pytest.mark.parametrize(
    "text",
    [
        "All properties hold.",
        "I called run_forge_test() and read_file earlier, and we are done.",
        "The bug is here:\n```solidity\nfunction withdraw(uint256 a) external { total -= a; }\n```",
        "```solidity\ncontract Vault { function deposit() external {} }\n```",
        'The result was {"name": "Vault", "passed": 3}.',
    ],
)
def test_prose_is_left_alone(text):
    result = recovered(text)
    assert (result.prose, result.calls, result.malformed) == (text, (), None)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ('{"name": "delete_file", "arguments": {}}', "no tool delete_file"),
        ('{"name": "read_file", "arguments": {"path": 7}}', '"path"'),
        ('{"name": "write_fuzz_test", "arguments": null}', '"content"'),
        ("<tool_call>please write it</tool_call>", "could not be read"),
        ("read_file(src/Vault.sol)", "could not be read"),
        (write_json(FILE)[:-40], "could not be read"),
        (f"```solidity\n{FILE[:-30]}", "could not be read"),
    ],
)
def test_a_failed_attempt_gets_a_correction(text, hint):
    result = recovered(text)
    assert result.calls == ()
    assert hint in result.malformed


@given(st.sampled_from(list(WRITES.values())), st.integers(1, 500), st.sampled_from(["length", "repetition"]))
def test_a_cut_reply_never_writes_an_unfinished_function(text, length, cut):
    result = recovered(text[:length], cut=cut)
    assert "cut off" in result.malformed
    for call in result.calls:
        assert not parse(call.arguments["content"]).has_error
        assert {each.text for each in members_of(call.arguments["content"])} <= {each.text for each in members_of(FILE)}


def test_a_cut_reply_keeps_its_finished_tests():
    finished = "contract T is Test {\n  function test_a() public { if (x) { assertTrue(x); } }"
    result = recovered(f"Here:\n```solidity\n{finished}\n  function test_b() public {{ if (x) {{ }}", cut="length")
    assert result.calls == (write(finished + "\n}"),)


@pytest.mark.parametrize("text", WRITES.values(), ids=WRITES)
def test_a_reply_that_just_stops_never_writes_part_of_a_test(text):
    for length in range(len(text)):
        assert stripped(recovered(text[:length]).calls) in ([], [write(FILE)])


@given(st.text(st.characters(codec="utf-8", exclude_characters="\\`")))
def test_valid_json_is_never_altered(comment):
    content = f"{FILE}\n// {comment}"
    assert recovered(write_json(content)).calls == (write(content),)


PIECES = [*"{}[]()\"'`\\:,\n\0\ud800", "\\ud800", "```", "```json\n", "<tool_call>", '"name"', '"content"', "read_file"]


@given(st.lists(st.sampled_from([*PIECES, *WRITES.values(), RUN_JSON]) | st.text(max_size=4), max_size=12).map("".join))
def test_any_text_gives_usable_calls(text):
    draft_so_far(text)
    for call in recovered(text).calls:
        assert list(call.arguments) == {"read_file": ["path"], "write_fuzz_test": ["content"]}.get(call.name, [])
        assert all(value.encode() for value in call.arguments.values())


@pytest.mark.parametrize("form", ["json", "tags", "raw newlines", "python", "fenced contract", "bare contract"])
def test_a_draft_grows_into_the_file(form):
    text = f"Let me write it.\n{WRITES[form]}"
    drafts = [draft_so_far(text[:length]) for length in range(len(text) + 1)]
    assert drafts[10] is None
    assert drafts[len(text) // 2]
    assert drafts[-1].strip() == FILE
    assert all(FILE.startswith(draft.strip().rstrip("\"'")) for draft in drafts if draft)


def test_other_calls_have_no_draft():
    assert draft_so_far(f"```json\n{READ_JSON}\n```") is None

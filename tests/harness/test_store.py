"""The parts of keeping a harness that need no compiler."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tui_fuzzer.harness.properties import Properties
from tui_fuzzer.harness.stamps import code_digest, is_pristine, stamped
from tui_fuzzer.solidity.syntax import parse

FILE = stamped(
    """pragma solidity ^0.8.0;
import {B} from "./B.sol";
import {A} from "./A.sol";
contract C {
    /// Says a thing or two.
    function f(uint256 n) public {
        // Why.
        g("it's", 1_000);
        if (n > 1) g("b", 2);
    }
}
""",
    "Advice.",
)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ('"it\'s"', "'it\\'s'"),
        ("1_000", "1000"),
        ("uint256", "uint"),
        ('g("b", 2);', '{\n g(\n"b",\n 2\n);\n}'),
        ("a thing", "a\n    /// thing"),
        ('{B} from "./B.sol";\nimport {A} from "./A.sol"', '{A} from "./A.sol";\nimport {B} from "./B.sol"'),
    ],
)
def test_formatting_is_no_edit(old, new):
    assert old in FILE
    assert is_pristine(FILE.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new"), [("1_000", "100"), ('g("it', '// g("it'), ("Why.", "Why not."), ("> 1", ">= 1")]
)
def test_any_other_change_is_one(old, new):
    assert not is_pristine(FILE.replace(old, new))


NUMBERS = st.sets(st.integers(0, 4))


def contract(numbers, limit=1):
    """Test n uses helper n // 2, each of which uses `base`. Odd ones have a variable, and even ones are gathered."""
    odd, even = ([n for n in sorted(numbers) if n % 2 == rest] for rest in (1, 0))
    parts = [f"uint256 private start{n};" for n in odd]
    if odd:
        assignments = " ".join(f"start{n} = base();" for n in odd)
        parts.append(f"function setUp() public override {{ super.setUp(); unchecked {{ {assignments} }} }}")
    if even:
        parts.append(f"function invariant_all() public {{ {' '.join(f'this.test_{n}x(0);' for n in even)} }}")
    for n in sorted(numbers):
        parts.append(
            f"/// Says {n}.\nfunction test_{n}x(uint256) public {{ helper{n // 2}x({f'start{n}' if n % 2 else 0}); }}"
        )
    parts += [f"function helper{n}x(uint256) private {{ base(); }}" for n in sorted({n // 2 for n in numbers})]
    parts += [f"function base() private returns (uint256) {{ return target.base({limit}); }}"] if numbers else []
    return Properties("pragma solidity ^0.8.0;\ncontract T is H {\n" + "\n".join(parts) + "\n}\n", "T")


def contents(properties):
    assert not parse(properties.text).has_error
    gathered = {n for n in range(5) if f"this.test_{n}x(0);" in properties.text}
    versions = {name: properties.version(name) for name in properties.members}
    return versions, gathered, properties.text.count("= base();"), "setUp" in properties.text


@given(NUMBERS, NUMBERS)
def test_adding_tests_gives_the_contract_that_has_them_all(kept, fresh):
    added = contract(kept).with_members(contract(fresh), [f"test_{n}x" for n in fresh - kept])
    assert contents(added) == contents(contract(kept | fresh))


@given(NUMBERS, NUMBERS)
def test_removing_tests_gives_the_contract_that_never_had_them(kept, gone):
    whole = contract(kept | gone)
    assert contents(whole.without([f"test_{n}x" for n in gone], whole.members)) == contents(contract(kept - gone))


@given(NUMBERS, NUMBERS)
def test_a_namesake_with_other_code_changes_nothing_that_is_kept_and_can_be_taken_back(kept, fresh):
    before, newer = contract(kept), contract(fresh, limit=2)
    after = before.with_members(newer, newer.tests)
    new = after.tests.keys() - before.tests.keys()
    assert len(new) == len(fresh)
    assert all(after.version(name) == before.version(name) for name in before.members)
    assert all("target.base(2)" in "".join(after.members[each].text for each in after.needs([name])) for name in new)
    assert code_digest(after.without(new, after.members).text) == code_digest(before.text)

import re
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from tui_fuzzer.harness.deploy.rehearsal import NOW
from tui_fuzzer.harness.deploy.values import fitting
from tui_fuzzer.harness.deploy.wrapper import natspec
from tui_fuzzer.solidity.names import plain, unused

UNITS = {"": 1, "minutes": 60, "hours": 3_600, "days": 86_400}
ROUND = st.builds(lambda n, unit: n * unit, st.integers(-500, 500), st.sampled_from([1, 60, 86_400, 10**18]))


def value_of(code):
    if code.startswith("block.timestamp"):
        offset = code.removeprefix("block.timestamp ")
        return NOW if offset == code else NOW + value_of(offset.replace(" ", "", 1))
    number, _, unit = code.partition(" ")
    digits, _, exponent = number.partition("e")
    return int(Decimal(digits)) * 10 ** int(exponent or 0) * UNITS[unit]


@given(st.one_of(ROUND, ROUND.map(lambda n: NOW + n), st.integers()), st.booleans())
def test_a_number_is_written_as_what_it_is(number, as_time):
    (choice,) = fitting([number], "int256", "", as_time=as_time)
    assert value_of(choice.code) == number


@given(st.integers(-300, 300))
def test_only_numbers_that_fit_are_offered(number):
    assert bool(fitting([number], "uint8", "")) == (0 <= number <= 255)
    assert bool(fitting([number], "int8", "")) == (-128 <= number <= 127)


@given(st.from_regex(r"[A-Za-z_$][A-Za-z0-9_$]*", fullmatch=True), st.sets(st.sampled_from(["value", "value2", "a"])))
def test_any_identifier_gives_a_free_name(identifier, taken):
    name = unused(plain(identifier), taken)
    assert re.fullmatch(r"[a-z][A-Za-z0-9]*", name)
    assert name not in taken


@given(st.lists(st.one_of(st.text(), st.sampled_from(["@inheritdoc X", "@param gone x", "forge-config: a"]))))
def test_copied_documentation_stays_a_comment(lines):
    for line in natspec("\n".join(lines), []):
        assert line.startswith("/// ")
        assert line.splitlines() == [line]
        assert not re.search("@inheritdoc|@param|forge-config", line)

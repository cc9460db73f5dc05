import re
from fractions import Fraction

from eth_abi import decode
from hypothesis import given
from hypothesis import strategies as st

from tui_fuzzer.judge.actions import template
from tui_fuzzer.judge.backing import ordinary_variants
from tui_fuzzer.judge.shrink import leaves, shrink
from tui_fuzzer.judge.steps import SENDER, SUBJECT, Step, types_in
from tui_fuzzer.judge.wording import PLAIN_ACCOUNTS, amount
from tui_fuzzer.solidity.abi import AbiFunction, selector_of

SCALARS = ["uint8", "uint96", "uint256", "int24", "int256", "bool", "address", "bytes4", "bytes32", "bytes", "string"]
ACCOUNTS = list(PLAIN_ACCOUNTS)

types = st.recursive(
    st.sampled_from(SCALARS),
    lambda inner: (
        st.builds("{}{}".format, inner, st.sampled_from(["[]", "[2]"]))
        | st.lists(inner, min_size=1, max_size=2).map(lambda members: f"({','.join(members)})")
    ),
    max_leaves=3,
)
signatures = st.lists(types, max_size=3).map(lambda members: f"f({','.join(members)})")


def values_of(kind):
    if kind.endswith("]"):
        item, _, size = kind[:-1].rpartition("[")
        return st.lists(values_of(item), min_size=int(size or 0), max_size=2).map(tuple)
    if kind.endswith(")"):
        return st.tuples(*map(values_of, types_in(kind)))
    if sized := re.fullmatch(r"(uint|int|bytes)(\d+)", kind):
        size = int(sized[2])
        low = -(2 ** (size - 1)) if sized[1] == "int" else 0
        return st.binary(min_size=size, max_size=size) if sized[1] == "bytes" else st.integers(low, low + 2**size - 1)
    address = st.binary(min_size=20, max_size=20).map(lambda data: f"0x{data.hex()}")
    return {"bool": st.booleans(), "address": address, "bytes": st.binary(), "string": st.text()}[kind]


@st.composite
def steps(draw):
    signature, way = draw(signatures), draw(st.sampled_from(["direct", "perform", "plan"]))
    extras = () if way == "direct" else (draw(values_of("uint96")), draw(st.binary()))
    return Step(way, draw(values_of("address")), SUBJECT, signature, draw(values_of(signature)), *extras)


def abi_of(signature):
    def parameter(kind):
        inside, closing, suffix = kind.rpartition(")")
        members = {"components": list(map(parameter, types_in(inside + closing)))} if closing else {}
        return {"name": "", "type": f"tuple{suffix}" if closing else kind, **members}

    inputs = list(map(parameter, types_in(signature)))
    return AbiFunction.from_abi({"type": "function", "name": "f", "inputs": inputs, "stateMutability": "nonpayable"})


@given(steps())
def test_a_step_survives_encoding(step):
    assert Step.from_raw(step.raw(), {selector_of(step.signature): step.signature}) == step


@given(signatures)
def test_a_template_decodes_with_every_slot_at_its_largest(signature):
    data, slots = template(abi_of(signature))
    words = bytearray(data[4:])
    for slot in slots:
        index, kind, bits = slot >> 16, slot >> 9 & 127, slot & 511
        largest = 2**bits - 1
        word = {2: largest >> 1, 3: largest << 256 - bits}.get(kind, largest)
        words[32 * index : 32 * index + 32] = word.to_bytes(32)
    scalars = [each for each in leaves(decode(types_in(signature), bytes(words))) if each not in ("", b"")]
    assert data[:4] == selector_of(signature)
    assert len(scalars) == len(slots)
    assert all(scalars)


@given(steps())
def test_ordinary_variants_can_be_encoded(step):
    assert all(each.raw() for each in ordinary_variants(step, ACCOUNTS))


@given(st.lists(steps(), min_size=1, max_size=3))
def test_shrinking_what_always_fails_leaves_a_last_step_that_can_be_encoded(sequence):
    shrunk = shrink(sequence, lambda cases: [all(step.raw() for step in case) for case in cases], ACCOUNTS)
    assert shrunk[-1].signature == sequence[-1].signature
    assert all(step.way == "plan" for step in shrunk[:-1])


@given(st.lists(st.integers(0, 2**200), max_size=12), st.integers(4, 23), st.integers(10**24, 2**256 - 1), st.data())
def test_shrinking_finds_the_one_call_and_its_threshold(noise, exponent, large, data):
    def is_failing(case):
        return any(step.signature == "gift(uint256)" and step.arguments[0] >= 10**exponent for step in case)

    sequence = [Step.on_subject("put(uint256)", each) for each in noise]
    sequence.insert(data.draw(st.integers(0, len(noise))), Step.on_subject("gift(uint256)", large))
    check = Step("check", SENDER, SUBJECT, "invariant_it()")
    shrunk = shrink([*sequence, check], lambda cases: list(map(is_failing, cases)), ACCOUNTS)
    assert shrunk == [Step.on_subject("gift(uint256)", 10**exponent), check]


@given(
    st.integers(-(2**255), 2**256 - 1)
    | st.builds(lambda digits, zeros: digits * 10**zeros, st.integers(0, 10**7), st.integers(0, 60))
    | st.builds(lambda power, offset: 2**power + offset, st.integers(0, 255), st.integers(-3, 3))
)
def test_an_amount_is_exact(number):
    text = amount(number).replace("max", "2^256 - 1").replace(",", "")
    power = re.fullmatch(r"(-?)2\^(\d+)(?: ([+-]) (\d))?", text)
    if power:
        assert int(f"{power[1]}{2 ** int(power[2])}") + int(f"{power[3] or '+'}{power[4] or 0}") == number
    else:
        assert Fraction(text) == number

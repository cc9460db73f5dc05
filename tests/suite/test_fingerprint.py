import pytest
from hypothesis import given
from hypothesis import strategies as st

from tui_fuzzer.suite.fingerprint import fingerprint

FUNCTIONS = [
    'function {0} ( uint a ) public {{ {1} ( a ) ; assertEq ( target . total ( ) , a , "a//b" ) ; }}',
    "function {1} ( uint a ) internal {{ target . deposit ( a ) ; }}",
    "function {2} ( ) public {{ if ( true ) {{ this . {0} ( 1 ) ; }} }}",
    "function {3} ( uint a ) internal {{ target . withdraw ( a ) oops }}",
]
NAMES = ["testA", "fund", "invariant_b", "drain"]
GAPS = [" ", "\n", "\r\n\t", " /* function f() { */ ", " // é }\n", "\n/// @notice it's\n"]


def contract(functions=FUNCTIONS, names=NAMES):
    return "contract T is Test { uint x ; " + " ".join(functions).format(*names) + " }"


@given(
    st.permutations(FUNCTIONS),
    st.lists(
        st.from_regex(r"(test|_)[A-Z]\w{0,5}|deposit", fullmatch=True).filter(str.isascii), min_size=4, unique=True
    ),
    st.randoms(use_true_random=True),
)
def test_comments_spacing_names_and_order_change_nothing(functions, names, random):
    text = "".join(word + random.choice(GAPS) for word in contract(functions, names).split())
    assert fingerprint(text) == fingerprint(contract())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("assertEq", "assertGe"),
        ("( 1 )", "( 2 )"),
        ("a//b", "a//c"),
        ("{ fund (", "{ drain ("),
        (". deposit", ". fund"),
        ("oops", ";"),
        ("uint x", "int x"),
        ("function drain", "} contract U { function drain"),
    ],
)
def test_a_real_change_shows(old, new):
    assert fingerprint(contract().replace(old, new)) != fingerprint(contract())


@given(st.integers(0, len(contract().split())))
def test_unfinished_text_still_ignores_spacing(length):
    words = contract().split()[:length]
    assert fingerprint(" ".join(words)) == fingerprint("\ufeff" + " // why\n".join(words))

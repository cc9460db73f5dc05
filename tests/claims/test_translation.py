import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.projects import make_project
from tests.claims.bank import BANK
from tests.support.projects import opened
from tui_fuzzer.claims.numerals import literal
from tui_fuzzer.claims.rendering import as_solidity, name_of
from tui_fuzzer.claims.translation import meanings
from tui_fuzzer.claims.vocabulary import Vocabulary
from tui_fuzzer.harness.generate import generate_harness
from tui_fuzzer.solidity.members import members_of


@pytest.fixture(scope="module")
def bank(tmp_path_factory, compilers):
    with opened(make_project(tmp_path_factory.mktemp("bank"), {"src/Bank.sol": BANK}), "src/Bank.sol", compilers) as (
        workspace,
        target,
    ):
        yield Vocabulary(generate_harness(workspace, target, None, False, lambda _: True))


READINGS = [
    ("totalStaked equals the sum of all stakes.", "totalStaked always equals the sum of stakeOf"),
    ("A user's stake never exceeds totalStaked", "stakeOf(any account) is always at most totalStaked"),
    ("totalPaid never decreases", "over any call, totalPaid never falls"),
    ("Withdrawing never raises the total staked.", "after withdraw, totalStaked never rises"),
    ("deposit increases totalStaked by the amount", "after deposit, totalStaked rises by amount"),
    ("Only the owner can change the fee.", "only owner can call setFee"),
    ("claim cannot be called twice", "claim reverts when the same call is made twice in a row"),
    ("withdraw reverts if amount exceeds stakeOf", "withdraw reverts when amount is above stakeOf(caller)"),
    ("Nobody can withdraw more than their stake.", "withdraw reverts when amount is above stakeOf(caller)"),
    ("The fee is never above 5%.", "feeBps is always at most 500"),
    ("half(a) times 2 is at most a", "half(a) times 2 is at most a"),
    ("half(a) is at most a + a / 2", "half(a) is at most a plus (a divided by 2)"),
    ("totalStaked - totalPaid >= 0", "totalStaked is always at least totalPaid"),
    ("totalPaid never exceeds 75% of totalStaked", "totalPaid is always at most totalStaked times 3 divided by 4"),
    ("totalPaid must be less than 1 million ETH", "totalPaid is always below 1e24"),
    ("setFee sets feeBps to bps", "after setFee, feeBps equals bps"),
    ("Withdrawing reduces the total staked", "after withdraw, totalStaked falls"),
    ("claim does not affect stakes", "after claim, stakeOf(any account) stays the same"),
    ("All stakes are at most 1e18 / 4", "stakeOf(any account) is always at most 25e16"),
    ("withdraw reverts if amount > stakeOf[msg.sender]", "withdraw reverts when amount is above stakeOf(caller)"),
    ("feeBps isn't zero", "feeBps is always above 0"),
    ("feeBps is at least 1 and at most 9", "feeBps is always at least 1; feeBps is always at most 9"),
    ("Only the owner can claim or withdraw", "only owner can call claim; only owner can call withdraw"),
    ("deposit doesn't change the owner's stake", "after deposit, stakeOf(owner) stays the same"),
    ("A deposit never lowers a user's stake", "after deposit, stakeOf(any account) never falls"),
    (
        "After withdraw, totalPaid >= 1 and feeBps <= 2",
        "after withdraw, totalPaid is at least 1; after withdraw, feeBps is at most 2",
    ),
]


@pytest.mark.parametrize(("sentence", "reading"), READINGS)
def test_a_rule_is_read_as_the_claim_that_it_states(bank, sentence, reading):
    assert meanings(sentence, bank)[0].words == reading


@pytest.mark.parametrize(
    "sentence",
    [
        "The contract is fair to everyone.",
        "totalStaked never decreases unless someone withdraws.",
        "Nobody can reduce a stake without permission.",
        "The weekly interest bonus never exceeds totalStaked.",
        "feeBps is at most 500. Withdrawals are free.",
        "While paused: totalStaked never increases",
        "withdraw never reverts if amount is below stakeOf",
        "withdraw reverts if amount is zero and totalPaid is above 5",
        "deposit never increases totalStaked by more than 7",
        "A deposit never changes another user's stake",
        "totalStaked never changes because of a claim",
        "totalStaked is not always equal to totalPaid",
        "totalStaked never equals 5",
        "totalStaked is at most 5%",
        "totalStaked is at most 1,000 tokens",
        "Only stakers can withdraw",
        "Only the owner can set the fee above 10",
        "Nobody can deposit twice",
        "setFee reverts if feeBps is above 100",
        "totalStaked never decreases, so long as nobody withdraws",
        "totalStaked is within 1% of totalPaid",
        "totalStaked is unchanged after depositing and withdrawing",
        "deposit increases totalStaked by amount and totalPaid stays the same",
        "deposit never changes the payer's stake",
        "The fees never decrease",
        "totalStaked <= 1e60 * 1e60",
        "totalStaked <= tw\u0131ce totalPaid",
    ],
)
def test_a_rule_that_would_lose_part_of_its_meaning_is_not_read(bank, sentence):
    assert meanings(sentence, bank) == []


@given(st.sampled_from(READINGS), st.integers(0, 12), st.sampled_from(["banana", "not", "barely", "7", "other", "if"]))
def test_no_word_of_a_rule_is_passed_over(bank, case, place, word):
    sentence, reading = case
    parts = sentence.rstrip(".").split()
    altered = " ".join([*parts[:place], word, *parts[place:]])
    assert reading not in [each.words for each in meanings(altered, bank)]


WORDS = 'never exceeds at most only can after times totalStaked stake withdraw half(a) a 1e99 5% , ; ( ) " */ \n by'


@given(st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=4), max_size=12).map(" ".join))
def test_any_sentence_gives_whole_functions_or_nothing(bank, sentence):
    for claim in (claim for meaning in meanings(sentence, bank) for claim in meaning.claims):
        source = f"contract T {{\n{as_solidity(claim, name_of(claim), sentence, bank.study)}\n}}"
        assert [(member.name, member.node.has_error) for member in members_of(source)] == [(name_of(claim), False)]


@given(st.integers(0, 10**30))
def test_numbers_are_read_exactly(value):
    assert literal(f"{value:,}") == value

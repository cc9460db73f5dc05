from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygments.token import Comment, Error, Keyword, Name, Number, String

from tui_fuzzer.solidity.lexer import SolidityLexer

ROOT = Path(__file__).parents[2]


def tokens(source):
    return [(kind, text) for _, kind, text in SolidityLexer().get_tokens_unprocessed(source)]


@pytest.mark.parametrize(
    ("source", "text", "kind"),
    [
        *((number, number, Number) for number in ("1e18", "2.5e18", "1_000_000", ".5", "2e-3", "ether")),
        *((word, word, Keyword) for word in ("revert", "unchecked", "type", "emit", "override", "calldata")),
        *((name, name, Name) for name in ("$slot", "from", "error", "uint256x", "ifs", "is$")),
        ("0xFF_FF", "0xFF_FF", Number.Hex),
        ("bytes32 transient x;", "bytes32", Keyword.Type),
        ("bytes32 transient x;", "transient", Keyword),
        ("error TooMuch(uint256);", "error", Keyword),
        ('import {A} from "a.sol";', "from", Keyword),
        ("pragma solidity >=0.8.4 <0.9.0;", " >=0.8.4 <0.9.0", Number),
        ('unicode"é \\" //"', 'unicode"é \\" //"', String),
        ("/// @notice Hi", "@notice", Name.Decorator),
        ("/** a\n * @custom:x b */ c", "@custom:x", Name.Decorator),
        ("/** a */c", "c", Name),
        ("/**/c", "/**/", Comment.Multiline),
        ('"unclosed\nreturn', "return", Keyword),
    ],
)
def test_modern_solidity(source, text, kind):
    assert (kind, text) in tokens(source)


def test_no_solidity_in_the_repository_has_an_error_token():
    files = [file for folder in ("skeletons", "benchmarks/corpus", "tests") for file in (ROOT / folder).rglob("*.sol")]
    assert len(files) > 20
    assert [file for file in files if any(kind is Error for kind, _ in tokens(file.read_text()))] == []


@given(st.lists(st.sampled_from(["/*", "*/", "///", "/**", '"', "\\", "\n", "pragma ", "error ", "1e", ".", "@", "é"])))
def test_any_text_survives_lexing(pieces):
    source = "".join(pieces)
    assert "".join(text for _, text in tokens(source)) == source

"""A Pygments lexer for modern Solidity. Pygments' own rejects `1e18` and `1_000`, and misses newer keywords."""

from typing import Any, ClassVar

from pygments.lexer import RegexLexer, bygroups, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text, Whitespace

_NAME = r"[A-Za-z_$][\w$]*"
_END = r"(?![\w$])"


def _any_of(names: str) -> words:
    return words(names.split(), suffix=_END)


_KEYWORDS = _any_of(
    "abstract anonymous as assembly break calldata case catch constant constructor continue default delete do else "
    "emit external fallback for function if immutable import indexed internal is leave let mapping memory new override "
    "payable private public pure receive return returns revert storage switch transient try type unchecked using view "
    "virtual while"
)
_UNITS = _any_of("wei gwei ether seconds minutes hours days weeks")
_BUILTINS = _any_of(
    "abi addmod assert blobhash block blockhash ecrecover gasleft keccak256 msg mulmod require ripemd160 selfdestruct "
    "sha256 super this tx"
)


class SolidityLexer(RegexLexer):
    """It also meets half-written drafts, so unclosed strings and comments are no errors."""

    name = "Solidity"
    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (r"\s+", Whitespace),
            (r"///", String.Doc, "doc line"),
            (r"/\*\*(?!/)", String.Doc, "doc block"),
            (r"//.*", Comment.Single),
            (r"/\*[\s\S]*?(?:\*/|\Z)", Comment.Multiline),
            (r"""(?:hex|unicode)?(?:"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)""", String),
            (r"0[xX][0-9a-fA-F_]+", Number.Hex),
            (r"(?:\d[\d_]*(?:\.\d[\d_]*)?|\.\d[\d_]*)(?:[eE]-?\d[\d_]*)?", Number),
            (r"(pragma)([ \t]+)(\w+)([^;\n]*)", bygroups(Keyword, Whitespace, Keyword, Number)),
            (
                rf"(contract|interface|library|struct|enum|event|error)(\s+)({_NAME})",
                bygroups(Keyword, Whitespace, Name.Class),
            ),
            (rf"(function|modifier)(\s+)({_NAME})", bygroups(Keyword, Whitespace, Name.Function)),
            # These are keywords only here: `from` is a common parameter name.
            (r"""from(?=\s*["'])|global(?=\s*;)|layout\s+at\b""", Keyword),
            (rf"(\.)({_NAME})(?=\s*\()", bygroups(Punctuation, Name.Function)),
            (rf"(\.)({_NAME})", bygroups(Punctuation, Name)),
            (rf"(?:address|bool|string|bytes\d*|u?int\d*|u?fixed(?:\d+x\d+)?){_END}", Keyword.Type),
            (_any_of("true false"), Keyword.Constant),
            (_UNITS, Number),
            (_KEYWORDS, Keyword),
            (_BUILTINS, Name.Builtin),
            (rf"{_NAME}(?=\s*\()", Name.Function),
            (_NAME, Name),
            (r"[-+*/%=<>!&|^~?:]", Operator),
            (r"[()\[\]{};,.]", Punctuation),
            ("\ufeff", Text),
        ],
        "doc line": [(r"\n", Whitespace, "#pop"), (r"@[\w:-]+", Name.Decorator), (r"[^@\n]+|@", String.Doc)],
        "doc block": [(r"\*/", String.Doc, "#pop"), (r"@[\w:-]+", Name.Decorator), (r"[^@*]+|[@*]", String.Doc)],
    }

"""The glyphs and colours that every pane shares. Each state has a glyph or a word, so colour never stands alone."""

from collections import Counter
from collections.abc import Iterable

from textual.content import Content

from tui_fuzzer.results import Mutant, Outcome, Property
from tui_fuzzer.text import one_line, printable, shorten

GOOD = "$text-success"
BAD = "$text-error"
DOUBTFUL = "$text-warning"
ACCENT = "$text-primary"
QUIET = "$quiet"

# In the order in which properties are listed.
STANDINGS = {
    "broken": ("✗", BAD),
    "suspect": ("?", DOUBTFUL),
    "holds": ("✓", GOOD),
    "snapshot": ("≡", QUIET),
    "unexercised": ("○", QUIET),
    "invalid": ("-", QUIET),
    "dismissed": ("~", QUIET),
}
OUTCOME_STYLES = {
    Outcome.HELD: GOOD,
    Outcome.COUNTEREXAMPLE: BAD,
    Outcome.ERROR: BAD,
    Outcome.SUSPECT: DOUBTFUL,
    Outcome.INCONCLUSIVE: DOUBTFUL,
}


def plain(text: str, style: str = "") -> Content:
    """Anyone's text, with no markup and no escape sequences."""
    content = Content(printable(text).expandtabs(4))
    return content.stylize(style) if style else content


def dotted(*parts: Content | str) -> Content:
    return plain(" · ", QUIET).join(part for part in parts if part)


def hints(*keys: tuple[str, str]) -> Content:
    return Content("  ").join(plain(key, f"bold {ACCENT}") + plain(f" {does}", QUIET) for key, does in keys)


def glyph(judged: Property) -> Content:
    return plain(*STANDINGS[judged.standing])


def tally(properties: Iterable[Property], *, in_words: bool = False) -> Content:
    counts = Counter(each.standing for each in properties)
    return Content("  ").join(
        plain(f"{mark} {counts[name]} {name}" if in_words else f"{mark} {counts[name]}", style)
        for name, (mark, style) in STANDINGS.items()
        if counts[name]
    )


def change(mutant: Mutant) -> str:
    return f"{shorten(one_line(mutant.original), 60)} → {shorten(one_line(mutant.replacement), 60) or 'removed'}"

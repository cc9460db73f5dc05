"""The default colours. Any of Textual's themes works too, from the palette or from TEXTUAL_THEME."""

import os

from textual.color import Color
from textual.theme import Theme

DARK = Theme(
    name="fuzzer-dark",
    primary="#6c9cf0",
    secondary="#b08cf0",
    accent="#3fb8c8",
    success="#6fbf73",
    warning="#e0a84c",
    error="#f0556a",
    foreground="#d3d8e4",
    background="#14171f",
    surface="#1b1f2a",
    panel="#272c3b",
)
LIGHT = Theme(
    name="fuzzer-light",
    primary="#2f6fe4",
    secondary="#9a4fe8",
    accent="#1098b0",
    success="#2aa04a",
    warning="#d98400",
    error="#f02840",
    foreground="#262b36",
    background="#fbfbf9",
    surface="#efefec",
    panel="#e1e2e4",
    dark=False,
)


def starting_theme() -> str:
    """Some terminals give their background's colour number last in COLORFGBG."""
    light = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
    if os.environ.get("NO_COLOR"):
        return "ansi-light" if light else "ansi-dark"
    return os.environ.get("TEXTUAL_THEME") or (LIGHT if light else DARK).name


def own_variables(theme: Theme, variables: dict[str, str]) -> dict[str, str]:
    """Shades between the theme's text and its background. A terminal's own colours cannot be blended."""
    if theme.ansi:
        return {"quiet": "ansi_default", "faint": "ansi_default", "selected": "ansi_default"}
    background, foreground = Color.parse(variables["background"]), Color.parse(variables["foreground"])
    shades = {"quiet": 0.62, "faint": 0.25, "selected": 0.08}
    return {name: background.blend(foreground, share, alpha=1).hex for name, share in shades.items()}

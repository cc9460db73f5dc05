"""The keys that work anywhere on the main screen. The help and the command palette are built from the bindings."""

from collections.abc import Iterable

from textual.binding import Binding, BindingType

RUN_KEYS = [
    Binding("escape,ctrl+g", "stop", "Stop the loop now"),
    Binding("ctrl+s", "pause", "Pause before the next request, or continue"),
    Binding("ctrl+t", "add_turns", "Add turns"),
    Binding("ctrl+r", "run_forge", "Run forge on the file as it is"),
    Binding("ctrl+o", "edit", "Open the code in $EDITOR"),
    # The steering input would take these two for selecting text.
    Binding("f6", "choose_model", "Change the model", priority=True),
    Binding("f7", "choose_function", "Change the function under test", priority=True),
    Binding("f8", "mutate", "Mutate: count the planted faults that are caught"),
    Binding("f9", "choose_mode", "Change how the model is asked"),
]
# With priority, the focus has moved before the next key of a burst arrives.
PANE_KEYS = [
    Binding("tab", "cycle(1)", "Next pane", priority=True),
    Binding("shift+tab", "cycle(-1)", "Previous pane", priority=True),
    Binding("f2", "pane('conversation')", "Show the conversation", priority=True),
    Binding("f3", "pane('code')", "Show the code", priority=True),
    Binding("f4", "pane('properties')", "Show the properties and findings", priority=True),
    Binding("f5", "pane('forge')", "Show forge's output", priority=True),
    Binding("f1", "help", "Help", priority=True),
]

_NAMES = {
    "escape": "Esc",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "up": "↑",
    "down": "↓",
    "pageup": "PgUp",
    "pagedown": "PgDn",
}


def key_names(binding: Binding) -> str:
    return ", ".join(_NAMES.get(key, key if len(key) == 1 else key.title()) for key in binding.key.split(","))


def described(bindings: Iterable[BindingType]) -> list[Binding]:
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.description]

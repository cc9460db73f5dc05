"""What the user's half of the handler does itself, and so the generated half must not."""

from tui_fuzzer.solidity.members import members_of
from tui_fuzzer.solidity.tokens import tokenize


class UsersHandler:
    def __init__(self, text: str) -> None:
        self._text = _squeezed(text)
        self._words = [token.text for token in tokenize(text)]
        members = members_of(text)
        overrides = {each for each in members for child in each.node.children if child.type == "override_specifier"}
        self.declared = {each.name for each in members if each not in overrides}
        """The names that it takes."""
        self.sets_up_actions = "setUpActions" in self._words

    def mentions(self, code: str) -> bool:
        """In a comment too: that is how a line is turned off."""
        return _squeezed(code) in self._text

    def adds(self, signature: str) -> bool:
        return self.mentions(f'addAction("{signature}"')

    def replaces(self, signature: str, picker: str) -> bool:
        """Whether it has that picker for the action, or had until the user deleted the line that added it."""
        return picker in self.declared and (self.adds(signature) or self._words.count(picker) == 1)


def _squeezed(code: str) -> str:
    return "".join(code.replace("'", '"').split())

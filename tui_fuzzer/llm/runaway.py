"""Recognises a reply that has started to go round in circles."""

import re

_COPIES = 3
_SHORTEST_LOOP = 400
_ANCHOR = 60


def is_repeating(text: str) -> bool:
    """Whether `text` ends in three copies of one passage, or in 400 characters of a shorter one."""
    # A looping model often counts as it goes: test1, test2, test3.
    text = re.sub(r"(?<=[^\W\d])\d+(?=\()", "", text)
    anchor = text[-_ANCHOR:]
    earlier = len(text) - len(anchor)
    while (earlier := text.rfind(anchor, 0, earlier + len(anchor) - 1)) >= 0:
        period = len(text) - len(anchor) - earlier
        length = max(_COPIES * period, _SHORTEST_LOOP)
        if length > len(text):
            return False
        if text[-length:-period] == text[period - length :]:
            return True
    return False

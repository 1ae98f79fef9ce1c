"""What a #fragment can name, by the HTML standard's rules."""

import re
from urllib.parse import unquote

_FORGE_PREFIX = "user-content-"  # A code forge puts this before the ids in a README, and its script makes up for it.
_OF_A_FORGE = re.compile(
    r"L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|readme|[\w.-]+-ov-file|(?:user-content-)?fn(?:ref)?-.*|diff-[0-9a-f]{32}.*"
    r"|(?:issue|issuecomment|discussioncomment|commitcomment|pullrequestreview|event)-\d+|(?:discussion_r|note_|r)\d+"
)


def is_of_a_forge(fragment: str) -> bool:
    """Whether a code forge's scripts provide it: lines, comments, footnotes and tabs."""
    return bool(_OF_A_FORGE.fullmatch(fragment))


def spellings_of(fragment: str) -> tuple[str, ...]:
    """The ids of which a page needs one. None for routes, parameters and text directives, which scripts read."""
    fragment = fragment.partition(":~:")[0]
    if not fragment or fragment.lower() == "top" or fragment[0] in "!/" or "=" in fragment or len(fragment) >= 200:
        return ()
    decoded = unquote(fragment)
    return fragment, decoded, _FORGE_PREFIX + decoded, _FORGE_PREFIX + decoded.lower()

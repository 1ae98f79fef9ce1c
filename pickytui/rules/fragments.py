"""What a #fragment can name, by the HTML standard's rules."""

from urllib.parse import unquote

_FORGE_PREFIX = "user-content-"  # A code forge puts this before the ids in a README, and its script makes up for it.


def spellings_of(fragment: str) -> tuple[str, ...]:
    """The ids of which a page needs one. None for routes, parameters and text directives, which scripts read."""
    fragment = fragment.partition(":~:")[0]
    if not fragment or fragment.lower() == "top" or fragment[0] in "!/" or "=" in fragment or len(fragment) >= 200:
        return ()
    decoded = unquote(fragment)
    return fragment, decoded, _FORGE_PREFIX + decoded, _FORGE_PREFIX + decoded.lower()

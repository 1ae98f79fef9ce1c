"""What a request tells of the page that led to it. The default and the policies are those of browsers."""

from pickytui.model.urls import host_of, split
from pickytui.model.values import UrlFlag
from pickytui.rules.addresses import is_private_host

_POLICIES = {
    **dict.fromkeys(("no-referrer", "never"), UrlFlag.REFER_NOTHING),
    **dict.fromkeys(("origin", "strict-origin"), UrlFlag.REFER_ORIGIN),
    "same-origin": UrlFlag.REFER_INSIDE,
    **dict.fromkeys(("unsafe-url", "no-referrer-when-downgrade", "always"), UrlFlag.REFER_WHOLE),
    **dict.fromkeys(("strict-origin-when-cross-origin", "origin-when-cross-origin"), UrlFlag.REFER_AS_USUAL),
}


def policy_flag(policies: str) -> int | None:
    """The flag for the last policy that is known, in a list with commas."""
    known = [name for name in map(str.strip, policies.lower().split(",")) if name in _POLICIES]
    return _POLICIES[known[-1]] if known else None


def referer(page: str, url: str, flags: int, *, whole_if_public: bool) -> str | None:
    """RFC 9110 forbids naming an HTTPS page to a plain HTTP one, whatever the policy."""
    origin = split(page)[0]
    is_inside = origin == split(url)[0]
    if flags & UrlFlag.REFER_NOTHING or (page.startswith("https") and not url.startswith("https")):
        return None
    if flags & UrlFlag.REFER_INSIDE:
        return page if is_inside else None
    leaves_private_network = flags & UrlFlag.TRUSTED and not is_private_host(host_of(url))
    is_offered = whole_if_public and not (leaves_private_network or flags & UrlFlag.REFER_AS_USUAL)
    is_whole = is_inside or flags & UrlFlag.REFER_WHOLE or is_offered
    return page if is_whole and not flags & UrlFlag.REFER_ORIGIN else origin + "/"

import pytest

from pickytui.rules.reservations import reserved_uses
from pickytui.rules.robots import usage_lines

AI = ["ai-input", "ai-train"]


@pytest.mark.parametrize(
    ("robots", "headers", "metas", "reserved"),
    [
        ("User-agent: *\nContent-Signal: search=yes, AI-Train=no # why\nAllow: /", "", "", ["ai-train"]),
        ("User-agent: *\nContent-Usage: train-ai=n\nContent-Usage: /open/ train-ai=y", "", "", []),
        ("User-agent: *\nContent-Usage: /*/a$ train-ai=n\nContent-Usage: /open/ search=y", "", "", ["ai-train"]),
        ("User-agent: *\nContent-Usage: /other/ train-ai=n", "", "", []),
        ("User-agent: *\nContent-Usage: search=y\nUser-agent: GPTBot\nContent-Usage: train-ai=n", "", "", []),
        ("User-agent: *\nContent-Usage: train-ai=n\n\nUser-agent: PickyTUI\nAllow: /", "", "", []),
        ("Content-Signal: ai-input=no\nUser-agent: *\nDisallow:", "", "", ["ai-input"]),
        ("User-agent: *\nContent-Usage: train-ai=n", "content-usage: train-ai=y", "", ["ai-train"]),
        ("", "Content-Usage: bots=n, search=y", "", AI),
        ("", "TDM-Reservation: 1", "", AI),
        ("", "TDM-Reservation: 1", "tdm-reservation: 0", []),
        ("", "X-Robots-Tag: otherbot: noai", "robots: noimageai", []),
        ("", "X-Robots-Tag: noindex", "robots: NoAI, follow", [*AI, "search"]),
    ],
)
def test_what_is_reserved(robots, headers, metas, reserved):
    lines = usage_lines(robots.encode(), "pickytui")
    assert list(reserved_uses("http://a.test/open/a", lines, headers, metas, "pickytui")) == reserved

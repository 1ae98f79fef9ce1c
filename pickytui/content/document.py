"""What a parser is given, and what it finds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from pickytui.model.links import Written
from pickytui.model.reasons import Cause
from pickytui.model.values import LoginForm, Outline

#: Of the text that is taken from a file that is not text.
MOST_CHARACTERS = 4_000_000


class UnreadableError(Exception):
    """Raised with words that say what is wrong with the file."""


class Source(NamedTuple):
    """A body's context. The body itself travels beside it."""

    url: str
    media_type: str
    charset: str | None = None
    robots_tags: tuple[str, ...] = ()
    refresh: str | None = None
    sitemap: bool = False
    token: str = ""
    max_links: int = 10_000
    assets: bool = False
    extract: tuple[str, ...] = ()
    keep_body: bool = False
    only_embedded: bool = False  # It is fetched for an archive, and its text is of no use.
    strip_params: tuple[str, ...] = ()
    link_header: str = ""
    referrer_policy: str = ""
    follow_feed: bool = False  # If it is a feed, its entries are links.
    finds_feeds: bool = False  # Those that it announces are links.
    logged_in: bool = False  # The request carried a login.
    redirected: bool = False  # A redirect led here.
    is_file: bool = False  # It is from a folder, so it is the page itself whatever it says, as a 404.html is.
    may_render: bool = False  # Note its scripts.
    rendered: bool = False  # It is a browser's document, so its links may lead to hash routes.
    archive: bool = False  # What its scripts import is among its assets.
    import_folders: tuple[tuple[str, str], ...] = ()  # See `ParsedPage`. For a script, those of its site's pages.
    loaded: tuple[str, ...] = ()  # The files that a browser asked for to show it.
    click: str | None = None  # The selector of --click.
    flat: bool = False  # Read markup as a stream, since building its tree went past the limits.


class Question(NamedTuple):
    """What is asked of a stored body: `function(body, source, *arguments)`, which may return anything but a `Cause`."""

    function: Callable[..., object]
    source: Source
    arguments: tuple[object, ...] = ()


@dataclass(slots=True)
class Document:
    title: str | None = None
    text: str = ""
    text_around: str = ""  # What it shows outside the main content that `text` then is.
    outline: Outline | None = None
    links: list[Written] = field(default_factory=list)
    assets: list[Written] = field(default_factory=list)
    ids: list[str] | None = None  # What a #fragment can name, where that is known.
    prose: bool = True  # Whether the text is language, and not a binary file's strings.
    base: str | None = None
    canonical: str | None = None
    metas: list[tuple[str, str]] = field(default_factory=list)
    refresh: str | None = None
    refreshes_always: bool = False  # Also in a browser that runs scripts.
    encoding: str | None = None  # For a body that is text.
    lists: str | None = None
    shortfall: Cause | None = None
    acting: set[tuple[str, str]] = field(default_factory=set)  # By href and text, the links whose markup acts.
    scripted: set[tuple[str, str]] = field(default_factory=set)  # Those that a browser would not simply GET.
    stand_in: Cause | None = None
    referring: dict[str, int] = field(default_factory=dict)  # By href, the REFER flags of links with a policy.
    scripts: int | None = None  # See `ParsedPage`.
    import_folders: tuple[tuple[str, str], ...] = ()
    has_button: bool = False
    has_logout_form: bool = False
    login_form: LoginForm | None = None  # Its action is as written.

"""The tables of a crawl.

The models are bound to no database, so that one process can open several crawls: each query names its own.
A trigger keeps the counters in step with every change to a URL; `writer/counters.py` counts new ones.
"""

import json
from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

from peewee import SQL, BlobField, CompositeKey, Database, FloatField, IntegerField, Model, SchemaManager, TextField, fn

from pickytui.config.settings import Settings
from pickytui.errors import StoreError
from pickytui.model.reasons import Reason
from pickytui.model.urls import POST_MARK
from pickytui.model.values import State, UrlFlag, Wanted

#: Raise it with every change to what is stored, and add a step to `migrations/`.
FORMAT = 3
APPLICATION_ID = int.from_bytes(b"pkyt")
#: Links are filed under their source page's id shifted by this; see `Link`.
ERA_SHIFT = 10


def _count(column_name: str | None = None) -> IntegerField:
    return IntegerField(column_name=column_name, constraints=[SQL("DEFAULT 0")])


def _time() -> FloatField:
    return FloatField(constraints=[SQL("DEFAULT 0")])


class Table(Model):
    id: ClassVar[Any]  # peewee adds it to each table that has no other key.
    delete: Any  # Some releases of peewee's stubs give it a type that mypy refuses on a class.

    class Meta:
        legacy_table_names = False


class Control(Table):
    """One row: what the user wants. `revision` rises with every command, and the engine watches it."""

    settings = TextField()
    wanted = TextField()
    revision = _count()
    review_after = IntegerField(null=True)  # URLs past this id have yet to meet changed rules.
    created_at = FloatField()
    recrawl_at = FloatField(null=True)  # When the latest recrawl began.
    production = TextField(null=True)  # See `rules.production`.


class Derived(Table):
    """One row: the newest page that each of these takes into account: `Link`, the index of words, the ranks."""

    linked = _count()
    indexed = _count()
    ranked = _count()
    noticed = _count()  # The newest `Change` that is in a `Notice`.
    replaced = _count()  # Pages, since the index of words was last cleared of theirs.
    round_at = _time()  # When a watch last judged again what was kept out.


class Run(Table):
    """One row: what the engine last said of itself. Whether it is alive is for the lock to say."""

    ending = TextField(null=True)  # Null while it runs, and after a crash.
    message = TextField(null=True)
    started_at = FloatField(null=True)
    seen_at = FloatField(null=True)
    elapsed = _time()
    active = TextField(null=True)


class Worker(Table):
    """An engine that takes part in a shared crawl."""

    name = TextField()
    started_at = FloatField()
    seen_at = FloatField()
    pages = _count()
    allowance = _count()  # Its part of what is left of --max-pages.
    active = TextField(null=True)


class Counted(Table):
    """A URL that waits for another visit counts both as queued and by its state."""

    queued = _count()
    done = _count()  # Fetched or failed, and not queued again. The page limits go by this.
    fetched = _count()
    skipped = _count()
    failed = _count()
    retrying = _count()  # Queued, and requested at least once.
    bytes = _count()


class Totals(Counted):
    """One row."""

    hosts = _count()
    new_at = _time()  # When the latest page came that brought something new.
    wasted_since = _count()


class Host(Counted):
    name = TextField(unique=True)
    paused = _count()
    dropped = _count()
    own_delay = FloatField(null=True)
    own_limit = IntegerField(null=True)
    crawl_delay = FloatField(null=True)
    strain = _time()
    last_end = _time()
    stretch = FloatField(constraints=[SQL("DEFAULT 1")])
    not_before = _time()
    shared_due = _time()  # The next turn of the hosts that share its delay.
    address = TextField(null=True)
    proxy = TextField(null=True)
    latencies = TextField(null=True)
    language = TextField(null=True)  # Of its latest page, or until it has one, of the page that led to it.
    worker = IntegerField(null=True)  # Its owner, in a shared crawl.
    delay_group = TextField(null=True)  # Its domain or address, under --share-delay. One worker owns all of a group.
    wanted_by = IntegerField(null=True)  # A worker that a robots.txt has redirected here.


class Origin(Table):
    """A scheme, host and port. Each has its own robots.txt and queue, and can be down alone."""

    host_id = IntegerField(index=True)
    name = TextField(unique=True)
    robots_at = _time()
    robots_note = TextField(null=True)
    crawl_delay = FloatField(null=True)
    mapped = _count()  # Its sitemaps have been looked for.
    holds = _count()
    held_until = _time()
    trouble = TextField(null=True)
    trouble_reason = TextField(null=True)
    good_urls = TextField(null=True)  # Pages that have worked, separated by spaces, to ask for when others fail.
    member_url = TextField(null=True)  # A page that has offered to log out, to see whether a session still holds.
    certificate_end = FloatField(null=True)
    # In a watch:
    due = FloatField(null=True)  # When to look at its visits next.
    paced_to = FloatField(null=True)  # See `rules.schedule.allowance`.
    watched_since = FloatField(null=True)  # When its first pass was over. What is found later is new.


class RobotsFile(Table):
    """Shares its id with the origin."""

    body = BlobField()
    private = _count()


class Seed(Table):
    url = TextField(unique=True)
    site = TextField(index=True)  # See `rules.scope.site_key`.
    typed = _count()  # Otherwise a seed redirected here.


class Url(Table):
    """Three facts, which change apart: its place in the queue, its latest attempt, and what is known of it."""

    key = IntegerField(unique=True)
    url = TextField()
    host_id = IntegerField(null=True)  # Null for what lies outside the scope.
    origin_id = IntegerField(null=True)
    depth = IntegerField()
    parent_id = IntegerField(null=True)
    referrer_id = IntegerField(null=True)  # The parent, or the page before it if the parent redirects.
    hops = _count()
    flags = _count("marks")  # See `UrlFlag`.
    family = IntegerField(null=True)  # The `Trap` that holds it, or that got the blame because it brought nothing.
    fetch_as = TextField(null=True)  # Another spelling, which the server redirected to.
    replaces_id = IntegerField(null=True)  # The URL in whose place its parent came to link to it.
    inlinks = _count()
    rank = FloatField(null=True)
    found_at = FloatField()
    # Its place in the queue
    queued = _count()
    priority = IntegerField()
    attempts = _count()  # Since it was last queued.
    not_before = _time()
    # Its latest attempt. A rule that refuses a further visit counts as one that failed.
    tried_at = FloatField(null=True)
    error = TextField(null=True)  # A `Reason`.
    error_detail = TextField(null=True)
    error_status = IntegerField(null=True)
    failures = _count()  # The visits since its capture that the server failed, after all retries.
    faulty = _count()  # The visits since its capture that gave a blank or half-rendered page.
    incident_id = IntegerField(null=True)  # Set while its latest answer is in doubt.
    # What is known: its latest good capture, whose content is its `Page`. Without one, how it failed or was refused.
    state = TextField()
    reason = TextField(null=True)
    detail = TextField(null=True)
    status = IntegerField(null=True)
    rule = TextField(null=True)  # The robots.txt line that allowed it.
    fetched_at = FloatField(null=True)  # When the site last gave this answer, or said that it still holds.
    change = TextField(null=True)  # What the latest recrawl found: new, changed or gone.


class Answer(Table):
    status = IntegerField(null=True)  # Null unless it was fetched.
    content_type = TextField(null=True)
    size = _count()
    seconds = FloatField(null=True)
    title = TextField(null=True)
    language = TextField(null=True)
    redirect_to = TextField(null=True)
    canonical = TextField(null=True)
    digest = IntegerField(null=True)
    duplicate_of = IntegerField(null=True)
    noindex = _count()
    nofollow = _count()
    saved_as = TextField(null=True)
    parse_fingerprint = _count("recipe")  # See `Settings.parse_fingerprint`.
    captured_at = FloatField(null=True)  # When these bytes first came.
    is_private = _count()  # It was fetched under a login.


class Page(Answer):
    """What came with a URL's latest capture. Ids rise in the order of fetching."""

    url_id = IntegerField(unique=True)


class EarlierPage(Answer):
    """A page that an archive keeps although another has replaced it. It keeps its id, and so its `Content`."""

    url_id = IntegerField(index=True)
    reason = TextField(null=True)  # Why it was cut short.


class Content(Table):
    """The bulky half of a page, under the same id."""

    etag = TextField(null=True)
    modified = TextField(null=True)
    columns = TextField(null=True)
    request_headers = TextField(null=True)  # Null for a page that was fetched before format 3.
    headers = TextField(null=True)
    links = BlobField(null=True)
    text = BlobField(null=True)  # Unpacking it may need the body.
    body = BlobField(null=True)
    metas = TextField(null=True)  # See `ParsedPage`. Null for a page that was fetched in format 1.
    outline = TextField(null=True)  # An `Outline`, as JSON.
    item_lines = TextField(null=True)
    rendering = TextField(null=True)  # A `Rendering`, as JSON.
    served = BlobField(null=True)  # What the server sent, where `body` is the rendered document.


class FilePart(Table):
    """The body of a large file, in place of `Content.body`. It is of the page that has this URL and digest."""

    url_id = IntegerField()
    digest = IntegerField()
    number = IntegerField()
    data = BlobField()

    class Meta:
        indexes = ((("url_id", "digest", "number"), True),)


class Exchange(Table):
    """See `model.values.Exchange`."""

    key = IntegerField(index=True)
    digest = IntegerField()
    url = TextField()
    method = TextField()
    at = FloatField()
    request_headers = TextField()
    request_body = BlobField(null=True)
    status = IntegerField()
    headers = TextField()
    body = BlobField()
    is_cut = IntegerField()


class ExchangeUse(Table):
    """That the exchanges with a key were for a URL. Those for robots.txt have 0."""

    url_id = IntegerField()
    key = IntegerField()

    class Meta:
        primary_key = CompositeKey("url_id", "key")
        without_rowid = True


class Errand(Table):
    """See `model.values.Errand`. Its id is its URL's key."""

    parent_id = IntegerField(null=True)  # The page that gave it first. Only that may give another.
    meta = TextField(null=True)
    body = TextField(null=True)
    body_type = TextField(null=True)
    is_sealed = IntegerField()  # The body seems to hold a secret.
    given_at = FloatField()


class Link(Table):
    """Who links to a URL.

    Keyed by target alone, each commit would write all over the table. With the era first, it writes
    to one small region, and a lookup costs one seek for each era.
    """

    era = IntegerField()
    target_id = IntegerField()
    sources = TextField()  # Their ids, each followed by a comma.

    class Meta:
        primary_key = CompositeKey("era", "target_id")
        without_rowid = True


class Tally(Table):
    """How many URLs of a host are in each state. Host 0 is everything outside the scope.

    Those whose capture has outlived a failed visit are also counted as `STALE`, by that visit's error.
    """

    state = TextField()
    host_id = IntegerField()
    reason = TextField()
    status = IntegerField()
    count = IntegerField()
    example_id = IntegerField()

    class Meta:
        primary_key = CompositeKey("state", "host_id", "reason", "status")
        without_rowid = True


class Trap(Table):
    """A family of URLs, with what it has yielded. Its id is the family's key. See `rules.yields.Yield`."""

    host_id = _count()
    pattern = TextField()
    example = TextField()
    is_held = _count()
    released = _count()
    count = _count()  # The URLs that it holds.
    held_at = FloatField()  # When it was last held, or else first tried.
    tries = _count()
    wasted = _count()
    balance = _time()
    tried_values = _count()
    passed = _count()
    samples = _count()
    promised = _count()
    broken_promises = _count()
    is_junk = _count()


class Request(Table):
    host_id = IntegerField()
    url_id = IntegerField(null=True, index=True)
    method = TextField()
    started = FloatField()
    seconds = FloatField()
    status = IntegerField(null=True)
    trouble = TextField(null=True)
    delay = FloatField()


class Cookie(Table):
    """Ids rise with each Set-Cookie. The header is sealed."""

    site = TextField()
    slot = TextField()
    url = TextField()
    header = TextField()
    set_at = FloatField()

    class Meta:
        indexes = ((("site", "slot"), True),)


class Event(Table):
    kind = TextField()
    subject = TextField()
    message = TextField()
    at = FloatField()
    data = TextField(null=True)


class Undo(Table):
    """The latest commands, each with the statements' arguments that take it back."""

    label = TextField()
    inverse = TextField()


class Visit(Table):
    """A watched URL's next visit, under the URL's id. See `rules.schedule.Plan`."""

    origin_id = IntegerField()
    due = FloatField(null=True)  # Null while the URL is queued.
    boost = FloatField()
    news_at = FloatField()
    has_told = IntegerField()
    misled = IntegerField()
    is_hinted = IntegerField()

    class Meta:
        indexes = ((("origin_id", "due"), False),)


class Change(Table):
    """The latest few of each URL. Ids rise. See `model/changes.py`."""

    url_id = IntegerField(index=True)
    at = FloatField(index=True)
    before_at = FloatField(null=True)
    kind = TextField()
    is_minor = IntegerField()
    named = TextField()  # JSON, as are the next two. Its fields.
    edits = TextField()
    pairs = TextField()  # Its values, before and after.
    texts = BlobField(null=True)
    old_digest = IntegerField(null=True)
    is_private = _count()


class Incident(Table):
    """Pages of an origin that gave one answer in place of their own. See `rules.incidents.Incident`."""

    origin_id = IntegerField(index=True)
    signature = IntegerField()
    words = TextField()
    loss = TextField()
    stage = TextField()
    pages = IntegerField()
    others = IntegerField()
    pages_before = IntegerField()
    recovered = IntegerField()
    rounds = IntegerField()
    round_at = FloatField()
    began_at = FloatField()


class Exported(Table):
    """What the latest export of some kind gave of a page, so that a later one can tell what differs."""

    profile = IntegerField()  # Stands for the export's format, filter and options.
    url_id = IntegerField()
    inputs = IntegerField()  # Stands for all that the next two were worked out from.
    twin_key = IntegerField(null=True)  # Equal on pages of which only the first is given. Null if it has no content.
    content_key = IntegerField()
    is_given = IntegerField()
    changed_at = FloatField()  # When an export found it changed.

    class Meta:
        primary_key = CompositeKey("profile", "url_id")
        without_rowid = True


class Notice(Table):
    """A notice that the receiver has yet to take."""

    body = TextField()


class KnownError(Table):
    """An error that a watch's audit has found, under a hash of it. Id 0 says that there has been such an audit."""

    seen_at = FloatField()


class Audit(Table):
    """An audit that was worked out, or is being. It is only a cache, as are the two tables below."""

    stamp = TextField()  # Stands for the crawl's state and the audit's settings.
    started_at = FloatField()
    summary = TextField(null=True)  # JSON. Null until all its rows are in.


class Finding(Table):
    audit_id = IntegerField()
    cause = IntegerField()  # The key that findings share if one edit mends them all.
    name = TextField()  # The check's.
    url_id = IntegerField()
    cause_subject = TextField(null=True)
    subject = TextField(null=True)  # Null if it is the cause's.
    detail = TextField()
    in_frame = IntegerField()  # It is in a page's header, footer or menu.

    class Meta:
        indexes = ((("audit_id", "cause", "id"), False),)


class Fix(Table):
    audit_id = IntegerField()
    cause = IntegerField()
    name = TextField()
    place = IntegerField()  # Lower is worse.
    subject = TextField(null=True)
    pages = IntegerField()
    example = TextField()
    detail = TextField()
    in_template = IntegerField()
    suggestion = TextField(null=True)

    class Meta:
        indexes = ((("audit_id", "place", "id"), False),)


class Segment(Table):
    """A run of pages whose passages were indexed together. It is only a cache, as are the two tables below."""

    stamp = IntegerField()  # Stands for what the passages depend on, besides their pages.
    last_page_id = IntegerField()
    pages = IntegerField()
    passages = IntegerField()
    languages = TextField()  # Those in which its terms were stemmed, with spaces between.


class Passage(Table):
    page_id = IntegerField()
    data = BlobField()  # Packed JSON.


class Posting(Table):
    """The passages of one segment that hold a term: the id of each in four bytes, and then each impact in one."""

    term = IntegerField()  # Its hash.
    segment_id = IntegerField()
    entries = BlobField()

    class Meta:
        indexes = ((("term", "segment_id"), True),)


CACHES = (Audit, Finding, Fix, Segment, Passage, Posting)
TABLES = (
    *(Control, Derived, Run, Worker, Totals, Host, Origin, RobotsFile, Seed, Url, Page, EarlierPage, Content),
    *(Link, Tally, Trap, Request, Cookie, Event, Undo, Visit, Change, Incident, Notice, KnownError, Exported),
    *(FilePart, Exchange, ExchangeUse, Errand, *CACHES),
)


def literal(value: str | int) -> SQL:
    """A constant of ours, written into the statement. A partial index serves only conditions written so."""
    return SQL(f"'{value}'" if isinstance(value, str) else f"{value:d}")


ZERO = literal(0)
STALE = "stale"
IS_QUEUED = Url.queued == literal(1)
IS_FRESH = IS_QUEUED & (Url.attempts == ZERO)
IS_RETRY = IS_QUEUED & (Url.attempts > ZERO)
HOLDS = (Trap.is_held == literal(1)) & (Trap.released == ZERO)
IS_TRAPPED = Url.reason == literal(Reason.TRAP)
IS_DISALLOWED = Url.reason == literal(Reason.ROBOTS)
#: The site has answered for it. A recrawl and a watch ask for these again, and no rule takes their state away.
#: A POST, or what a POST redirected to.
IS_POST = (Url.flags.bin_and(literal(UrlFlag.HAS_ERRAND)) != ZERO) & Url.url.contains(POST_MARK)
WAS_REQUESTED = (
    Url.state.in_([State.FETCHED.value, State.FAILED.value])
    | Url.reason.in_([Reason.TESTED.value, Reason.UNVERIFIED.value, Reason.NO_SITEMAP.value])
    | ((Url.reason == Reason.TYPE.value) & (Url.flags.bin_and(UrlFlag.REVISIT) != ZERO))  # It was a page once.
)
_IS_STALE = "{0}.error != coalesce({0}.reason, '') AND {0}.state != 'failed' AND {0}.queued = 0"
#: Its latest visit failed, and what it shows is from an earlier one. See also `UrlRow.is_stale`.
IS_STALE = (Url.error != fn.coalesce(Url.reason, literal(""))) & (Url.state != literal(State.FAILED)) & ~IS_QUEUED

INDEXES = (
    Url.index(Url.origin_id, Url.priority, Url.id, name="url_fresh", where=IS_FRESH),
    Url.index(Url.origin_id, Url.not_before, name="url_retry", where=IS_RETRY),
    Url.index(Url.priority, Url.id, name="url_queued", where=IS_QUEUED),
    Url.index(Url.host_id, Url.id, name="url_host", where=Url.host_id.is_null(False)),
    Origin.index(Origin.host_id, name="origin_troubled", where=Origin.trouble.is_null(False)),
    Url.index(Url.family, name="url_trapped", where=IS_TRAPPED),
    Url.index(Url.host_id, Url.detail, Url.id, name="url_disallowed", where=IS_DISALLOWED),
    Trap.index(Trap.host_id, name="trap_host"),
    Errand.index(Errand.parent_id, name="errand_parent"),
    Trap.index(Trap.id, name="trap_held", where=Trap.is_held == literal(1)),
    Page.index(Page.digest, Page.id, name="page_digest", where=Page.digest.is_null(False)),
    Event.index(Event.kind, name="event_kind"),
    Url.index(Url.rank, Url.id, name="url_rank", where=Url.rank.is_null(False)),
    Url.index(Url.id, name="url_change", where=Url.change.is_null(False)),
    Host.index(Host.worker, name="host_worker", where=Host.worker.is_null(False)),
    Host.index(Host.delay_group, name="host_group", where=Host.delay_group.is_null(False)),
    Origin.index(Origin.due, name="origin_due", where=Origin.due.is_null(False)),
    Url.index(Url.incident_id, name="url_incident", where=Url.incident_id.is_null(False)),
)


#: Each counter, with the condition on a URL's row for counting in it.
COUNTED = {
    "queued": "{0}.queued = 1",
    "retrying": "{0}.queued = 1 AND {0}.attempts > 0",
    "done": "{0}.queued = 0 AND ({0}.state = 'fetched' OR {0}.state = 'failed')",
    **{state: f"{{0}}.state = '{state}'" for state in ("fetched", "skipped", "failed")},
}
#: For each way of tallying a URL's row: the condition, and the key of its `Tally`.
TALLIED = (
    ("{0}.state != 'queued'", "{0}.state, coalesce({0}.host_id, 0), coalesce({0}.reason, ''), coalesce({0}.status, 0)"),
    (_IS_STALE, f"'{STALE}', coalesce({{0}}.host_id, 0), {{0}}.error, coalesce({{0}}.error_status, 0)"),
)


def _counting(*rows: tuple[str, str]) -> str:
    """A SET clause that adds (+) or takes away (-) the NEW or OLD row."""
    return ", ".join(
        f"{name} = {name}" + "".join(f" {sign} CASE WHEN {test.format(row)} THEN 1 ELSE 0 END" for sign, row in rows)
        for name, test in COUNTED.items()
    )


_NEW, _OLD = ("+", "NEW"), ("-", "OLD")
_UNTALLY = "UPDATE tally SET count = count - 1 WHERE (state, host_id, reason, status) = ({})"
_TALLY = """INSERT INTO tally (state, host_id, reason, status, count, example_id) SELECT {1}, 1, NEW.id WHERE {0}
    ON CONFLICT (state, host_id, reason, status) DO UPDATE
    SET count = tally.count + 1, example_id = NEW.id WHERE TRUE"""
#: Each trigger with its occasion and its steps. A step is a condition, and a statement that ends in a WHERE clause.
TRIGGERS = {
    "url_changed": (
        "AFTER UPDATE OF state, reason, status, attempts, host_id, queued, error ON url",
        [
            ("TRUE", f"UPDATE totals SET {_counting(_NEW, _OLD)} WHERE TRUE"),
            ("OLD.host_id = NEW.host_id", f"UPDATE host SET {_counting(_NEW, _OLD)} WHERE id = NEW.host_id"),
            ("NEW.host_id IS NULL", f"UPDATE host SET {_counting(_OLD)} WHERE id = OLD.host_id"),
            ("OLD.host_id IS NULL", f"UPDATE host SET {_counting(_NEW)} WHERE id = NEW.host_id"),
            *((test.format("OLD"), _UNTALLY.format(key.format("OLD"))) for test, key in TALLIED),
            *((test.format("NEW"), _TALLY.format(test.format("NEW"), key.format("NEW"))) for test, key in TALLIED),
            ("OLD.reason = 'trap'", "UPDATE trap SET count = count - 1 WHERE id = OLD.family"),
            ("NEW.reason = 'trap'", "UPDATE trap SET count = count + 1 WHERE id = NEW.family"),
        ],
    ),
    "host_added": ("AFTER INSERT ON host", [("TRUE", "UPDATE totals SET hosts = hosts + 1 WHERE TRUE")]),
}


#: The public views. A backend spells a time, as `{before}seconds{after}`, and the table of a link's `sources`.
SQL_VIEWS = {
    "urls": """SELECT id, url, {before}found_at{after} AS created_at,
        {before}coalesce(fetched_at, found_at){after} AS updated_at FROM url""",
    "pages": """SELECT url.id, url.url, url.state, url.status, url.reason AS reason_code, url.depth, page.content_type,
        page.size, page.title, page.language, page.redirect_to, page.canonical, page.noindex, url.inlinks,
        {before}url.fetched_at{after} AS fetched_at, {before}url.tried_at{after} AS tried_at,
        url.error AS last_error_code FROM page JOIN url ON url.id = page.url_id""",
    "links": """SELECT source.id AS source_id, target.id AS target_id, source.url AS source, target.url AS target
        FROM link CROSS JOIN {sources} JOIN url AS source ON source.id = sources.value
        JOIN url AS target ON target.id = link.target_id""",
}


def create(db: Database, own_objects: Iterable[str], now: float) -> None:
    """`own_objects` are the statements by which a backend adds the index of words, and the like."""
    for table in TABLES:
        SchemaManager(table, db).create_all()
    for index in INDEXES:
        db.execute(index)
    for statement in own_objects:
        db.execute_sql(statement)
    Control.insert(id=1, settings=json.dumps(Settings().stored()), wanted=Wanted.RUN.value, created_at=now).execute(db)
    for table in (Run, Totals, Derived):
        table.insert(id=1).execute(db)


def refuse_newer(name: str, version: int) -> None:
    if version > FORMAT:
        raise StoreError(
            f"{name} is in format {version}, and this pickytui reads up to format {FORMAT}; "
            "upgrade to a newer pickytui to open it"
        )


class TableInfo(NamedTuple):
    model: Any
    name: str
    fields: list[Any]
    key: list[Any]
    counts_ids: bool


def describe(model: Any) -> TableInfo:
    """The one place that reads peewee's `_meta`."""
    meta = model._meta
    return TableInfo(model, meta.table_name, meta.sorted_fields, list(meta.get_primary_keys()), meta.auto_increment)

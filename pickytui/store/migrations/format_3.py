"""From format 2 to format 3. A step names its tables and numbers itself, so that it keeps its meaning.

Format 2 had one state for a URL's place in the queue, its latest attempt and its capture. Where a recrawl or a failure
had overwritten that state, the page and the record of requests still tell what it was.
"""

import json
import re

from pickytui.model.compression import unpack
from pickytui.model.links import LinkKind, Links, distinct, pack_links
from pickytui.model.reasons import status_cause
from pickytui.model.urls import url_key
from pickytui.rules.notices import with_message, without_words
from pickytui.store.backends.database import Database, Sql
from pickytui.store.migrations.secrets import seal_secrets
from pickytui.util.progress import Progress
from pickytui.version import __version__

_PAGES_A_STEP = 500
_LINKED, _EMBEDDED, _REVISIT = 8, 1024, 2048
_VOUCHED, _VIEW, _NEVER_HELD = 16, 65536, 1 | 32 | _REVISIT
_IN_PART = "('too-large', 'too-many-links', 'tangled', 'javascript', 'render')"
_ASKED_AND_SKIPPED = "('type', 'tested', 'unverified', 'no-sitemap')"
_OF_RELATIONS = {"rel=next": LinkKind.NEXT, "rel=prev": LinkKind.PREVIOUS, "rel=previous": LinkKind.PREVIOUS}
_LOADER = re.compile(r"CSS|<(?:img|script|source|video|audio|track|embed|object|link|meta|use|image|input|body|t\w+)>")
_LAST_REQUEST = "(SELECT {} FROM request WHERE url_id = url.id AND method = 'GET' AND {} ORDER BY id DESC LIMIT 1)"
_STATEMENTS = (
    "UPDATE url SET queued = CASE WHEN state = 'queued' THEN 1 ELSE 0 END, tried_at = fetched_at",
    # A soft 404 left its page in place, although that was gone.
    "UPDATE page SET status = NULL WHERE url_id IN (SELECT id FROM url WHERE reason = 'soft-404')",
    # A watch left the status and the reason of the latest visit on what it queued.
    f"""UPDATE url SET state = CASE WHEN reason IN {_IN_PART} THEN 'fetched'
        WHEN reason IN {_ASKED_AND_SKIPPED} THEN 'skipped' ELSE 'failed' END
        WHERE queued = 1 AND attempts = 0 AND reason IS NOT NULL AND (marks & {_REVISIT}) != 0""",
    """UPDATE url SET error = reason, error_detail = detail, error_status = status
        WHERE state IN ('failed', 'queued') AND reason IS NOT NULL OR reason IN ('login', 'unverified')""",
    "UPDATE url SET reason = NULL, detail = NULL, status = NULL WHERE state = 'queued'",
    # Whatever has a page that was fetched is known by that, unless it is a hop of a redirect loop.
    f"""UPDATE url SET state = 'fetched', status = page.status, reason = NULL, detail = NULL,
            error = coalesce(error, reason), error_detail = coalesce(error_detail, detail),
            failures = CASE WHEN state = 'failed' THEN 1 ELSE 0 END,
            fetched_at = coalesce(CASE WHEN queued = 1 AND error IS NULL THEN fetched_at END,
                {_LAST_REQUEST.format("started + seconds", "status < 400")}, fetched_at, found_at)
        FROM page WHERE page.url_id = url.id AND page.status IS NOT NULL AND state != 'fetched'
            AND coalesce(reason, '') != 'loop'""",
    """UPDATE page SET captured_at = url.fetched_at FROM url WHERE url.id = page.url_id""",
    # Families were made in another way. What they hold stays held, and the others start without one.
    f"""UPDATE url SET family = CASE WHEN reason = 'trap' THEN family END,
        marks = marks & ~({_VIEW} | CASE WHEN (marks & {_NEVER_HELD}) = 0 THEN {_VOUCHED} ELSE 0 END)""",
    "UPDATE trap SET is_held = 1, balance = -4",
    "UPDATE trap SET host_id = url.host_id FROM url WHERE url.url = trap.example AND url.host_id IS NOT NULL",
    *(f"DELETE FROM {cache}" for cache in ("audit", "finding", "fix")),
)


def to_format_3(db: Database, progress: Progress) -> None:
    for statement in _STATEMENTS:
        db.execute(Sql(statement))
    _recall_other_answers(db)
    _give_links_kinds(db, progress)
    settings = json.loads(db.value(Sql("SELECT settings FROM control")))
    if settings.get("user_agent") == "pickytui/0.1.0":
        settings["user_agent"] = f"pickytui/{__version__}"
    settings["only_get"] = settings.get("allow_action", [])
    if settings.get("max_size") == 4 << 20:  # The default, which no longer binds files.
        settings["max_size"] = None
    db.execute_many("UPDATE control SET settings = ?", [[json.dumps(settings)]])
    if has_login := any(map(settings.get, ("header", "auth", "login", "cookie_sites"))):
        db.execute(Sql("UPDATE page SET is_private = 1"))
        db.execute(Sql("UPDATE change SET is_private = 1"))
    for id_, stored in db.rows(Sql("SELECT id, body FROM notice")):
        notice = with_message(without_words(json.loads(stored)) if has_login else json.loads(stored))
        db.execute_many("UPDATE notice SET body = ? WHERE id = ?", [[json.dumps(notice), id_]])
    for id_, message in db.rows(Sql("SELECT id, message FROM event WHERE kind = 'saved'")):
        status, _, rest = message.partition(" ")  # These values stood only in its words.
        data = json.dumps({"status": int(status), "content_type": rest if "/" in rest else None})
        db.execute_many("UPDATE event SET data = ? WHERE id = ?", [[data, id_]])
    seal_secrets(db)


def _recall_other_answers(db: Database) -> None:
    """For what a recrawl had queued, and that had failed or was only tested."""
    earlier = "(url.attempts = 0 OR status < 500)"  # Not the tries of the visit that is under way.
    queued = f"""SELECT id, {_LAST_REQUEST.format("status", earlier)} FROM url
        WHERE state = 'queued' AND (marks & {_REVISIT}) != 0"""
    recalled = [
        ("failed", "status", status_cause(status).detail, status, id_)
        if status >= 400
        else ("skipped", "tested", "", status, id_)
        for id_, status in db.rows(Sql(queued))
        if status and not 300 <= status < 400
    ]
    db.execute_many("UPDATE url SET state = ?, reason = ?, detail = ?, status = ? WHERE id = ?", recalled)


def _give_links_kinds(db: Database, progress: Progress) -> None:
    embedded = set(db.column(Sql(f"SELECT key FROM url WHERE (marks & {_LINKED | _EMBEDDED}) = {_EMBEDDED}")))
    last_id = db.value(Sql("SELECT max(id) FROM page")) or 0
    for start in range(0, last_id, _PAGES_A_STEP):
        pages = f"""SELECT page.id, content.links, page.canonical FROM page JOIN content ON content.id = page.id
            WHERE page.id > {start} AND page.id <= {start + _PAGES_A_STEP} AND content.links IS NOT NULL"""
        rows = [(pack_links(_with_kinds(*page, embedded=embedded)), id_) for id_, *page in db.rows(Sql(pages))]
        db.execute_many("UPDATE content SET links = ? WHERE id = ?", rows)
        progress("upgrading", min(start + _PAGES_A_STEP, last_id), last_id)


def _with_kinds(packed: bytes, canonical: str | None, *, embedded: set[int]) -> Links:
    """In format 2, a link's text stood for its kind too."""
    head, _, rest = unpack(packed).decode().partition("\n")
    url_count, count, numbers, has_ids = json.loads(head)
    strings = rest.split("\0")
    urls, hrefs = strings[:url_count], strings[url_count : url_count + count]
    texts, ids = strings[url_count + count : url_count + 2 * count], strings[url_count + 2 * count :]
    places, kinds = dict(zip(distinct(hrefs), numbers, strict=False)), []
    for place, (href, text) in enumerate(zip(hrefs, texts, strict=True)):
        number = places.get(href.partition("#")[0]) if embedded or text == "rel=canonical" else None
        key = None if number is None else url_key(urls[number])
        is_canonical = canonical is not None and key == url_key(canonical)
        texts[place], kind = _read(text, is_html=has_ids, is_canonical=is_canonical, is_embedded=key in embedded)
        kinds.append(kind)
    return Links(urls, hrefs, texts, "".join(kinds), numbers, ids if has_ids else None)


def _read(text: str, *, is_html: bool, is_canonical: bool, is_embedded: bool) -> tuple[str, LinkKind]:
    if text == "rel=canonical" and is_canonical:
        return "", LinkKind.CANONICAL
    if text in _OF_RELATIONS or text == "rel=alternate":
        return "", _OF_RELATIONS.get(text, LinkKind.FEED)
    if re.fullmatch(r"hreflang=\S{1,20}", text):
        return text.removeprefix("hreflang="), LinkKind.ALTERNATE
    if text.startswith("date=") and not is_html:
        return text.removeprefix("date="), LinkKind.ENTRY
    if _LOADER.fullmatch(text) and (is_embedded or text != "CSS"):
        return text, LinkKind.ASSET
    return text, LinkKind.IMAGE if is_embedded and text else LinkKind.ANCHOR

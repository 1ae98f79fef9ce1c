"""Having a revisited page compared with its stored version, before that is replaced."""

import asyncio
import pickle
from contextlib import closing
from importlib import import_module

from pickytui.config.settings import Settings
from pickytui.content.document import Question, Source
from pickytui.content.pool import ParserPool
from pickytui.engine.committer import Committer
from pickytui.model.body import Body
from pickytui.model.changes import Difference, Edit
from pickytui.model.media import HTML_TYPES
from pickytui.model.urls import hash64
from pickytui.model.values import OldPage, Result


async def difference_from_stored(
    committer: Committer, parsers: ParserPool, settings: Settings, source: Source, result: Result
) -> Difference | None:
    job, page = result.job, result.page
    is_same = job.old_page == OldPage(page.digest, page.noindex, page.canonical) and page.digest is not None
    if is_same or job.old_page is None or (old := await committer.stored_page(job.id)) is None:
        return None
    difference = (await asyncio.to_thread(import_module, "pickytui.content.derived.difference")).difference
    is_html = source.media_type in HTML_TYPES and old.content_type in HTML_TYPES
    old_values = {"title": old.title, "canonical": job.old_page.canonical, "noindex": job.old_page.noindex}
    new_values = {"title": page.title, "canonical": page.canonical, "noindex": page.noindex}
    versions = [
        (old_values | old.columns, old.links, old.text, old.body if is_html else None, old.charset),
        (
            new_values | (page.columns or {}),
            page.packed_links,
            page.packed_text,
            page.packed_body if is_html else None,
            source.charset,
        ),
    ]
    question = Question(difference, Source(job.url, source.media_type), (settings.ignore_changes, settings.ignore_text))
    with closing(Body()) as body:
        body.write(pickle.dumps(versions))
        found = await parsers.ask(question, body)
    if isinstance(found, Difference) and (found.fields or page.packed_text or is_html):
        return found
    # It is too hard to compare, or a file without text.
    differs = old.text != page.packed_text or (not is_html and job.old_page.digest != page.digest)
    return Difference(["text"], [Edit("", "other bytes", hash64(job.url.encode()))], {}) if differs else None

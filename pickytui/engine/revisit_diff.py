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
from pickytui.model.changes import Difference, Version
from pickytui.model.values import OldPage, Result
from pickytui.rules.changes import by_bytes


async def difference_from_stored(
    committer: Committer, parsers: ParserPool, settings: Settings, source: Source, result: Result
) -> Difference | None:
    job, page = result.job, result.page
    is_same = job.old_page == OldPage(page.digest, page.noindex, page.canonical) and page.digest is not None
    if is_same or (old := await committer.stored_version(job.id)) is None:
        return None
    values = {"title": page.title, "canonical": page.canonical, "noindex": page.noindex} | (page.columns or {})
    packed = (page.packed_links, page.packed_text, page.packed_body)
    new = Version(job.url, source.media_type, source.charset, page.digest, values, *packed)
    comparer = await asyncio.to_thread(import_module, "pickytui.content.derived.difference")
    options = comparer.Options(settings.ignore_changes, settings.ignore_text)
    with closing(Body()) as body:
        body.write(pickle.dumps((old, new)))
        found = await parsers.ask(Question(comparer.difference, Source(job.url, source.media_type), (options,)), body)
    return found if isinstance(found, Difference) else await asyncio.to_thread(by_bytes, old, new, only_text=True)

"""Which bodies are downloaded, and up to what size."""

from pickytui.config.settings import Settings
from pickytui.model.media import HTML_TYPES, is_document, is_script, is_text_type
from pickytui.model.urls import domain_of, host_of, split
from pickytui.model.values import Job, UrlFlag
from pickytui.rules.admission import is_only_embedded

#: Up to this size a script or a stylesheet is read whole, for the files that it loads.
LARGEST_SCRIPT = 32 << 20
_STREAMS = ("multipart/x-mixed-replace", "text/event-stream")


def _is_for_archive(job: Job, media_type: str) -> bool:
    """All is, but for another site's recordings, a live stream, and a page that came in place of a file."""
    if media_type.startswith(("video/", "audio/")) and is_only_embedded(job.flags):
        return domain_of(host_of(job.url)) == domain_of(host_of(job.referrer or job.url))
    return media_type not in (*HTML_TYPES, *_STREAMS)


def wants_body(job: Job, settings: Settings, media_type: str) -> bool:
    if job.only_test:
        # A stylesheet is read for the files that it loads, and a page for what a fragment can name.
        is_page = media_type in HTML_TYPES and not is_only_embedded(job.flags)
        return is_page or (settings.check_assets and media_type == "text/css")
    if job.flags & UrlFlag.TDMREP or (settings.archive and _is_for_archive(job, media_type)):
        return True
    if is_text_type(media_type) and not is_only_embedded(job.flags):
        return True
    if is_text_type(media_type) and not settings.types:
        return False
    return settings.downloads(media_type, split(job.url)[1])


def is_file(job: Job, settings: Settings, media_type: str) -> bool:
    """Whether a part of it would be of no use, so that it goes by the limit for files and not by that for pages."""
    if job.only_test or media_type in (*HTML_TYPES, *_STREAMS) or job.flags & UrlFlag.SITEMAP:
        return False
    is_asked_for = settings.types or settings.save or settings.keep_bodies is True
    return settings.archive or (
        not is_text_type(media_type) and bool(is_asked_for or is_document(media_type, split(job.url)[1]))
    )


def largest_file(settings: Settings) -> int:
    of_crawl = settings.max_bytes and max(settings.max_bytes, settings.largest_page)
    return min(filter(None, (settings.max_file_size, settings.max_size, of_crawl)))


def is_only_kept(job: Job, settings: Settings, media_type: str) -> bool:
    """Whether it is fetched for an archive alone, and its text is of no use."""
    if not settings.archive or settings.downloads(media_type, ""):
        return False
    is_readable = is_text_type(media_type) or is_document(media_type, split(job.url)[1])
    return is_only_embedded(job.flags) or not is_readable or is_script(media_type)

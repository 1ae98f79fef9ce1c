"""Answering a request from a folder, as a static host would."""

from urllib.parse import quote

from pickytui.config.folder import StaticSite
from pickytui.content import sitemap
from pickytui.engine.http.client import REDIRECTS, Request, Response
from pickytui.errors import os_words
from pickytui.model.body import Body
from pickytui.model.media import suffix_of, type_of_suffix
from pickytui.model.reasons import Cause, Reason
from pickytui.util.text import printable


def answer_from(folder: StaticSite, request: Request) -> Response:
    """Every other address of a file redirects to its own, so that it is read once. So does a rewrite."""
    response = Response(404, private=True, headers="", all_headers={}, is_from_folder=True)
    if found := folder.rule_at(request.url):
        rule, target = found
        response.status = 200 if rule.is_untestable else rule.status
        is_rewrite = rule.status == 200 and folder.contains(target) and not rule.is_untestable
        if is_rewrite and folder.name_at(target) is None:  # No rule is applied to a rewrite's target.
            response.status = 404
        elif is_rewrite or response.status in REDIRECTS:
            response.status, response.location = max(rule.status, 301), target
            response.headers = f"Location: {printable(target)}" + "#" * ("#" in rule.target)
        return response
    if (name := folder.name_at(request.url)) is None:
        return response
    if not folder.is_own_url(request.url, name):
        response.status, response.location = 301, folder.url_of(name)
        return response
    response.status, response.media_type = (
        200,
        type_of_suffix(suffix_of(quote(name, errors="replace"))) or "application/octet-stream",
    )
    path = folder.root / name
    try:
        response.headers = f"Content-Length: {path.stat().st_size}"
        if request.maybe_sitemap or request.wants(response.media_type):
            with path.open("rb") as file:
                data = file.read(request.limit + 1)
            response.sitemap = request.maybe_sitemap and sitemap.is_sitemap(data[:4096])
            response.body = Body()
            response.body.write(data[: request.limit])
            response.body.cut_at = request.limit if len(data) > request.limit else None
    except OSError as error:
        response.status, response.cause = None, Cause(Reason.UNREADABLE, os_words(error))
    return response

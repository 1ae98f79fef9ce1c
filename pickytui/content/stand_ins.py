"""Pages that stand in for the one that was asked for: a bot challenge, a login, "not found", or an empty shell.

Each needs both a sign and little text, so that an article about such pages is still an article.
"""

import re
from urllib.parse import unquote

import turbohtml

from pickytui.content.document import Document, Source
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import split
from pickytui.util.text import one_line

_LITTLE_TEXT = 1000  # Characters.
_SOME_TEXT = 3000
_SHELL_TEXT = 60
_CHALLENGE_MARKUP = re.compile(
    rb"_cf_chl_opt|cf-browser-verification|anubis_challenge|captcha-delivery\.com|px-captcha|gokuProps|/sgcaptcha/"
    rb"|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)|sucuri_cloudproxy_js|/\.well-known/ddos-guard/"
    rb"|/_fs-ch-|errors/validateCaptcha"
)
_CHALLENGE_WORDS = re.compile(
    r"just a moment|one moment,? please|attention required|pardon our interruption|(?:vercel )?security checkpoint"
    r"|(?:checking|verifying) (?:your|the) (?:browser|site connection|connection)[\w ]*"
    r"|ddos-guard|(?:bot|robot) (?:check|verification)"
    r"|(?:please |making sure |verifying |checking (?:if|that) )?(?:verify |confirm |prove )?(?:that )?"
    r"you(?:'re| are) (?:a )?(?:human|not a (?:ro)?bot)|are you (?:a )?(?:robot|human)"
    r"|human verification|client challenge"
)
_NOT_FOUND = re.compile(
    r"(?:(?:oops|sorry|whoops|uh oh)\W+)?(?:(?:error|fehler|erreur|http)?\W*404\W*(?:error)?\W*)?"
    r"(?:(?:(?:the|this|that) )?(?:requested )?"
    r"(?:page|file|article|product|content|post|topic|document|resource|item|url)"
    r"(?: you(?: are|'re| were)? (?:looking for|requested))? (?:is |was )?"
    r"(?:not found|(?:could ?|can ?)(?:not|n't|'t) be found|does ?(?:not|n't) exist(?: yet)?"
    r"|no longer (?:exists|available))"
    r"|not found|nothing found|no such page|we (?:could|can)(?: ?not|n't|'t) find (?:that|the|this) page[\w' ]*"
    r"|seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página n(?:o|ão) encontrada|pagina non trovata"
    r"|pagina niet gevonden|nie znaleziono strony|страница не найдена|ページが見つかりません(?:でした)?"
    r"|页面(?:不存在|未找到)|找不到页面|페이지를 찾을 수 없습니다)?(?:\W*404)?"
)
_ABOUT_NOT_FOUND = re.compile(r"(?<!\d)404(?!\d)|not.?found", re.I)
_CANNOT_FIND = re.compile(r"(?:not|n.t) (?:be |seem to )?(?:found|find|exist)", re.I)
_LOGIN_WORDS = re.compile(
    r"(?:log|sign)[ -]?(?:in|on)\b|(?:access|permission) denied|not authori[sz]ed|unauthori[sz]ed|restricted"
    r"|members only|session (?:has )?expired|authenticat|anmeld|connexion|iniciar sesión|вход|ログイン|登录"
)
_TITLE_PARTS = re.compile(r"\s[-–—|·•»:]+\s|\s*[|»]\s*")


def _headings(tree: turbohtml.Document, document: Document) -> list[str]:
    """The parts of the title, and the first headings, as they would be spoken."""
    title = one_line(document.title or "")[:300]
    texts = [title, *_TITLE_PARTS.split(title), *(one_line(heading.text[:300]) for heading in tree.select("h1")[:3])]
    return [plain for text in texts if (plain := text.lower().replace("’", "'").strip(" .!?…:"))]


def _challenge(body: bytes, document: Document, headings: list[str]) -> Cause | None:
    if len(document.text) > _LITTLE_TEXT:
        return None
    if marker := _CHALLENGE_MARKUP.search(body):
        return Cause(Reason.CHALLENGE, f"its markup has {marker[0].decode()}")
    is_a_dead_end = len(document.links) <= 5 and (b"<script" in body or b"<form" in body)
    said = next(filter(_CHALLENGE_WORDS.fullmatch, headings), None) if is_a_dead_end else None
    return Cause(Reason.CHALLENGE, f'it says "{said}"') if said else None


def _not_found(source: Source, document: Document, headings: list[str]) -> Cause | None:
    if _ABOUT_NOT_FOUND.search(unquote(split(source.url)[1])) and not source.redirected:
        return None
    said = max(filter(_NOT_FOUND.fullmatch, headings), key=len, default="")
    if said == "404" and not _CANNOT_FIND.search(document.text):  # It may be the number of a room.
        return None
    return Cause(Reason.SOFT_404, f'"{said}"') if re.search(r"\w", said) else None


def _login(document: Document, headings: list[str]) -> Cause | None:
    """A login box beside a page's own text does not make it a login page."""
    is_bare = len(document.text) < 300 and len(document.links) <= 5
    is_login = is_bare or any(_LOGIN_WORDS.search(heading) and len(heading) < 80 for heading in headings)
    return Cause(Reason.LOGIN, "a login form came in its place") if document.login_form and is_login else None


def stand_in(tree: turbohtml.Document, body: bytes, document: Document, source: Source) -> Cause | None:
    if len(document.text) > _SOME_TEXT:
        return None
    headings = _headings(tree, document)
    return _challenge(body, document, headings) or _not_found(source, document, headings) or _login(document, headings)


def needs_javascript(tree: turbohtml.Document, document: Document) -> bool:
    """Whether the page is only a place for scripts to put the real one."""
    if len(document.text) > _LITTLE_TEXT or document.refresh or tree.select_one("script") is None:
        return False
    notices = " ".join(one_line(notice.text) for notice in tree.select("noscript"))
    shown = len(one_line(document.text)) - len(notices) - len(document.title or "")
    if shown > _SHELL_TEXT or len(tree.select("a[href]")) > len(tree.select("noscript a[href]")):
        return False
    mounts = tree.select("div[id], main[id], div[data-reactroot], app-root, [ng-app], [ng-view]")
    return "javascript" in notices.lower() or any(len(one_line(mount.text)) < 30 for mount in mounts[:20])

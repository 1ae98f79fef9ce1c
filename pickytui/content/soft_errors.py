"""Pages that stand in for the one that was asked for: a bot challenge, a login, or "not found".

Each needs both a sign and little text, so that an article about such pages is still an article.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

import turbohtml

from pickytui.content.document import Document, Source
from pickytui.model.reasons import Cause, Reason
from pickytui.model.urls import split
from pickytui.util.text import one_line

_LITTLE_TEXT = 1000  # Characters.
_A_FEW_LINES = 300
_MOST_WITH_MENUS = 30_000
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
    r"|no longer (?:exists|available)|(?:is)?(?: ?not|n't) available)"
    r"|not found|no such page|we (?:could|can)(?: ?not|n't|'t) find (?:that|the|this) page[\w' ]*"
    r"|seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página n(?:o|ão) encontrada|pagina non trovata"
    r"|pagina niet gevonden|nie znaleziono strony|страница не найдена|ページが見つかりません(?:でした)?"
    r"|页面(?:不存在|未找到)|找不到页面|페이지를 찾을 수 없습니다)?(?:\W*404)?"
)
_ABOUT_NOT_FOUND = re.compile(r"(?<!\d)404(?!\d)|not.?found", re.I)
_CANNOT_FIND = re.compile(r"(?:not|n.t) (?:be |seem to )?(?:found|find|exist)", re.I)
_LOGIN_WORDS = re.compile(
    r"(?:please |user |member |admin |account )?(?:log|sign)[ -]?(?:in|on)(?: (?:to|with) [\w .']{1,40}| page)?"
    r"|anmeld(?:en|ung)|connexion|se connecter|iniciar sesión|вход|ログイン|登录"
)
_DENIED_WORDS = re.compile(
    r"(?:access|permission) denied|(?:you are )?not (?:authori[sz]ed|logged in)|unauthori[sz]ed|members only"
    r"|(?:log[ -]?in|sign[ -]?in|authentication) required|(?:your )?session (?:has )?(?:expired|timed out)"
    r"|zugriff verweigert|accès refusé|acceso denegado"
)
_CAPTCHA = re.compile(rb"g-recaptcha|h-captcha|cf-turnstile")
_TITLE_PARTS = re.compile(r"\s[-–—·•‹:]+\s|\s*[|»]\s*|:\s")
_ASIDE = "dialog, [role=dialog], [hidden], [aria-hidden=true], [class*=modal], [class*=popup], aside, nav, footer"


class _Looks(NamedTuple):
    own_text: int  # Its characters outside links, so that a menu does not count.
    headings: list[str]  # The parts of its title, and its first headings, as they would be spoken.


def _looks(tree: turbohtml.Document, document: Document, own_text: int) -> _Looks:
    title = one_line(document.title or "")[:300]
    elements = tree.select("h1")[:3] + (tree.select("h2")[:1] if own_text < _A_FEW_LINES else [])
    shown = [one_line(one.text[:300]) for one in elements if not (one.closest(_ASIDE) or one.select_one("a[href]"))]
    texts = (text.lower().replace("’", "'").strip(" .!?…:") for text in (title, *_TITLE_PARTS.split(title), *shown))
    return _Looks(own_text, list(filter(None, texts)))


def _challenge(tree: turbohtml.Document, body: bytes, document: Document, looks: _Looks) -> Cause | None:
    if marker := _CHALLENGE_MARKUP.search(body):
        return Cause(Reason.CHALLENGE, f"its markup has {marker[0].decode()}")
    if "access denied" in looks.headings and "Reference #" in document.text:
        return Cause(Reason.CHALLENGE, "a firewall denied access")
    if len(document.links) > 5 or not (b"<script" in body or b"<form" in body):
        return None
    is_bare = looks.own_text < _A_FEW_LINES and not tree.select("textarea, input:not([type=hidden], [type=submit])")
    if is_bare and _CAPTCHA.search(body):
        return Cause(Reason.CHALLENGE, "it is only a CAPTCHA")
    said = next(filter(_CHALLENGE_WORDS.fullmatch, looks.headings), None)
    return Cause(Reason.CHALLENGE, f'it says "{said}"') if said else None


def _not_found(source: Source, document: Document, looks: _Looks) -> Cause | None:
    if _ABOUT_NOT_FOUND.search(unquote(split(source.url)[1])) and not source.redirected:
        return None
    said = max(filter(_NOT_FOUND.fullmatch, looks.headings), key=len, default="")
    is_only_a_number = not re.sub(r"404|error|\W", "", said)  # It may be that of a room, or a report of the error.
    if is_only_a_number and not ("404" in said and _CANNOT_FIND.search(document.text)):
        return None
    return Cause(Reason.SOFT_404, f'"{said}"')


def _login(tree: turbohtml.Document, document: Document, looks: _Looks) -> Cause | None:
    """A login box beside a page's own text does not make it a login page."""
    if said := next(filter(_DENIED_WORDS.fullmatch, looks.headings), None):
        return (
            Cause(Reason.LOGIN, f'it says "{said}"') if document.login_form or looks.own_text < _A_FEW_LINES else None
        )
    passwords = tree.select("input[type=password i]") if document.login_form else []
    if all(password.closest(_ASIDE) for password in passwords):
        return None
    is_bare = looks.own_text < _A_FEW_LINES and len(document.links) <= 5
    is_login = is_bare or any(map(_LOGIN_WORDS.fullmatch, looks.headings))
    return Cause(Reason.LOGIN, "a login form came in its place") if is_login else None


def stand_in(tree: turbohtml.Document, body: bytes, document: Document, source: Source) -> Cause | None:
    if len(document.text) > _MOST_WITH_MENUS:
        return None
    has_main = len(document.text) > _LITTLE_TEXT and tree.select_one("main, [role=main]")  # Then menus are out already.
    in_links = 0 if has_main else sum(len(text.strip()) + 2 for _, text, _ in document.links)
    if (own_text := len(document.text) - in_links) > _LITTLE_TEXT:
        return None
    looks = _looks(tree, document, own_text)
    return (
        _challenge(tree, body, document, looks) or _not_found(source, document, looks) or _login(tree, document, looks)
    )

"""Telling a link that does something from a link to a page, by its address and by its text.

The English words are those that web applications use in their code, whatever the language of their pages.
"""

import re
from urllib.parse import parse_qsl, unquote

from pickytui.model.urls import WEB, split


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LOGOUTS = _words("logout logoff signout signoff abmelden deconnexion endsession")
_VERBS = _LOGOUTS | _words(
    """delete del remove destroy erase trash untrash purge clear empty reset restore revert rollback undo undelete
    approve unapprove reject accept decline deny confirm cancel spam unspam flag report moderate dismiss
    edit save submit update rename move merge duplicate clone publish unpublish unarchive close reopen resolve
    lock unlock protect unprotect block unblock ban unban kick suspend mute unmute hide unhide pin unpin
    vote upvote downvote unvote like unlike dislike star unstar rate favorite unfavorite follow unfollow watch unwatch
    subscribe unsubscribe optout join leave invite revoke regenerate resend enable disable activate deactivate toggle
    install uninstall upgrade restart reboot shutdown kill stop run execute trigger rebuild retry flush
    mark markread markpatrolled addtocart checkout buy impersonate add create"""
)
#: These also name ordinary pages, as /report and /install do. In a path or a link's text they act only on something.
_AMBIGUOUS = _words(
    """report install upgrade update run stop execute trigger flag star rate like follow watch join close merge move
    mark clone empty block lock pin spam save submit buy checkout subscribe rebuild retry flush kick clear add create"""
)
#: As a link's whole text, these lead from a form or a filter back to an ordinary page.
_WAYS_BACK = _words("cancel reset")
#: What a verb may stand with, and still be a command rather than a title.
_FILLERS = _words(
    """this that the my all selected as to from it me now permanently up down read unread new special do action ajax
    page post comment item entry record user account profile session file attachment image photo message thread topic
    reply draft order cart basket list task ticket issue note link tag member friend cache source section row article"""
)
_PLURALS = _words("comments messages notifications items sessions users posts changes")
_PHRASES = re.compile(
    r"abmelden|ausloggen|löschen|entfernen|bearbeiten|abbestellen|(?:se )?déconne(?:xion|cter)|supprimer|modifier"
    r"|cerrar sesión|salir|eliminar|borrar|editar|sair|excluir|esci|elimina|modifica|uitloggen|afmelden|verwijderen"
    r"|wyloguj(?: się)?|usuń|logga ut|выйти|выход|удалить|править|ログアウト"
    r"|削除|編集|退出(?:登录)?|注销|登出|删除|编辑|로그아웃|삭제"
)
#: Anywhere below these, a path names what a page is about.
_MANUALS = _words("doc docs documentation manual reference guide guides help commands man")
#: Right below these it does too, and further down it may name what to do with that page.
_COLLECTIONS = _words("wiki blog tag tags category")
_SWITCHES = re.compile(r"(?:.*_|.*(?=action))?(?:action|act|do|op|cmd|command|mode|task|func|function|method|a)2?")
_SUBJECTS = _words("q s query search term keyword keywords word tag category name topic slug sort order filter")
_TOKEN = re.compile(r"nonce|[cx]srf|sesskey|sectok|formhash|form_key|authenticity|^_?(?:auth|access|security)?_?token$")
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|cgi|pl|jsp|cfm|do|action)$", re.I)
_PAGE_SUFFIX = re.compile(r"\.(?:x?html?|md|txt|pdf|css|js|png|jpg|gif|svg)$", re.I)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_TWO_WORD_VERB = re.compile(r"\b(log|sign|opt|end|add) (?:me )?(out|off|session|to cart)\b")
_ID = re.compile(r"\d+|[0-9a-f-]{12,}", re.I)
_OBJECT = re.compile(r"(?:^|&)(?!page=|p=)[\w-]+=\d+(?:&|$)|id=", re.I)
_LOGIN = re.compile(
    r"(?<![a-z])(?:user|wp-)?(?:log|sign)[-_]?(?:in|on)(?![a-z])|anmeld|/connexion|/(?:sso|auth|cas)(?:/|$)", re.I
)


def _split_words(text: str) -> list[str]:
    """deleteComment, delete_comment and "Delete comment" all give two words; "log out" gives one."""
    words = " ".join(_WORD.findall(text)).lower()
    return _TWO_WORD_VERB.sub(lambda verb: verb[1] + verb[2].replace(" ", ""), words).split()


def _command(words: list[str], fillers: frozenset[str] = _FILLERS) -> str | None:
    """The verb, if the words are one with nothing but fillers. A word may be the two run together."""
    verbs = []
    for word in words:
        cuts = range(len(word), 2, -1)
        verb = next((word[:cut] for cut in cuts if word[:cut] in _VERBS and word[cut:] in (*fillers, "")), None)
        if verb is None and word not in fillers:
            return None
        if verb:
            verbs.append(verb)
    return min(verbs, key=lambda verb: verb in _AMBIGUOUS, default=None)


def _in_path(path: str, query: str) -> str | None:
    segments = [unquote(segment) for segment in path.split("/") if segment]
    has_id = any(map(_ID.fullmatch, segments))
    for place, segment in enumerate(segments):
        is_script, is_document = _SCRIPT.search(segment), _PAGE_SUFFIX.search(segment)
        words = _split_words(segment.rpartition(".")[0] if is_script or is_document else segment)
        if is_script and words[-1:] == ["new"] and _FILLERS.issuperset(words) and len(words) > 1:
            return segment  # Opening the form for a new thing may already create a draft of it.
        verb = _command(words, _FILLERS | _PLURALS) if len(words) <= 4 else None
        if verb is None:
            continue
        above = segments[:place]
        is_topic = (
            bool(_MANUALS.intersection(map(str.lower, above)) or _COLLECTIONS.intersection(above[-1:]))
            and ":" not in segment
        )
        is_in_query = bool(_OBJECT.search(query)) and not is_topic and verb != "report"
        has_object = has_id or is_script or is_in_query or len(words) > 1
        if verb in _LOGOUTS and not (is_topic and is_document):
            return segment
        if is_document or (is_topic and not (has_id and len(words) == 1) and not is_script):
            continue
        if has_object or (verb not in _AMBIGUOUS and segment.islower()):  # A wiki's title starts with a capital.
            return segment
    return None


def _in_query(query: str) -> str | None:
    for name, value in parse_qsl(query.replace(";", "&"), keep_blank_values=True, errors="replace"):
        key, words = name.lower(), _split_words(value)
        if _SWITCHES.fullmatch(key):
            acts = len(words) <= 4 and any(_command([word], _FILLERS | _PLURALS) for word in words)
        elif key in _SUBJECTS:
            acts = False
        else:
            by_name = _command(_split_words(name))
            acts = bool(by_name and by_name not in _AMBIGUOUS) or _command(words) in _LOGOUTS
        if acts:
            return f"{name}={value}".removesuffix("=")
    return None


def action_in_url(url: str, *, is_embedded: bool = False) -> str | None:
    """What shows that requesting the URL would act. An embedded file's token is only its ticket."""
    path, _, query = split(url)[1].partition("?")
    if found := _in_query(query):
        return f"its query has {found[:80]}"
    if found := _in_path(path, query):
        return f"its path has {found[:80]}"
    for name, _, value in (pair.partition("=") for pair in query.split("&")) if not is_embedded else ():
        if len(value) >= 6 and _TOKEN.search(name.lower()):
            return f"its query has the one-time token {name[:80]}"
    return None


def _command_in_text(text: str) -> str | None:
    if len(text) > 200 or len(text := " ".join(text.split())) > 40:
        return None
    words = _split_words(text.lower())
    if _PHRASES.fullmatch(" ".join(words)):
        return words[0]
    if words and words[0] in _LOGOUTS and len(words) <= 3 and "(" in text:  # As in "Log out (Ann)".
        return words[0]
    verb = _command(words) if words and words[0] in _VERBS else None
    return verb if verb not in _AMBIGUOUS | _WAYS_BACK or len(words) > 1 else None


def text_acts(text: str, url: str) -> bool:
    """Whether a link's text is a command. One that only repeats the name of a page, as "Vote" may, is not."""
    if _command_in_text(text) is None:
        return False
    path, _, query = split(url)[1].partition("?")
    names = (path.rstrip("/").rpartition("/")[2].partition(".")[0], *(value for _, value in parse_qsl(query)))
    return _split_words(text) not in [_split_words(unquote(name)) for name in names]


def leads_elsewhere(url: str, href: str) -> bool:
    """With only a fragment added, a link may well lead to the page that it is on, and leave the acting to a script."""
    return url.startswith(WEB) and ("?" in href or "#" not in href)


def is_logout(text: str, href: str) -> bool:
    words = _split_words(href[-200:])
    return bool(_LOGOUTS.intersection(words)) or _command_in_text(text) in _LOGOUTS


def is_login_url(url: str) -> bool:
    """By its address alone. What a parameter says of where to go afterwards does not count."""
    path, _, query = split(url)[1].partition("?")
    values = (
        value for name, value in parse_qsl(query) if _SWITCHES.fullmatch(name.lower()) or name in ("title", "page")
    )
    last = "/" + "/".join(unquote(path).strip("/").split("/")[-2:])
    return any(_LOGIN.search(part) and len(_split_words(part.rpartition("/")[2])) <= 3 for part in (last, *values))

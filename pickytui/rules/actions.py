"""Telling a link that does something from a link to a page, by its address and by its text.

The English words are those that web applications use in their code, whatever the language of their pages. A link with
none of them may act all the same, and `link_structure.py` judges that.
"""

import re
from urllib.parse import parse_qsl, unquote

from pickytui.model.urls import WEB, split


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LOGOUTS = _words("logout logoff signout signoff abmelden deconnexion endsession")
#: With an id beside them, these act on anything, whatever an application calls it.
_STRONG = _LOGOUTS | _words(
    """delete del remove destroy erase trash untrash purge revert rollback undelete approve unapprove reject unpublish
    ban unban unsubscribe revoke upvote downvote deactivate toggle edit"""
)
#: These also name ordinary pages, as /install and /run/42 do. In a path they act only right after an id.
_NOUNS = _words(
    """install upgrade update run stop execute trigger rate watch move mark empty block save submit buy checkout
    rebuild retry flush clear leave archive send pay refund complete report"""
)
#: In a path or a link's text, these act only on something.
_AMBIGUOUS = _NOUNS | _words("flag star like follow join close merge clone lock pin spam subscribe kick add create")
_VERBS = (_STRONG | _AMBIGUOUS) | _words(
    """reset restore undo accept decline deny confirm cancel unspam moderate dismiss rename duplicate publish unarchive
    reopen resolve unlock protect unprotect unblock suspend mute unmute hide unhide unpin vote voteup votedown unvote
    unlike dislike unstar favorite unfavorite unfollow unwatch optout invite regenerate resend enable disable activate
    uninstall restart reboot shutdown kill markread markpatrolled addtocart impersonate"""
)
#: As a link's whole text, these lead from a form or a filter back to an ordinary page.
_WAYS_BACK = _words("cancel reset")
#: What a verb may stand with, and still be a command rather than a title.
THINGS = _words(
    """page post comment item entry record user account profile session file attachment image photo message thread topic
    reply draft order cart basket wishlist list task ticket issue note link tag member friend cache source section
    row article all id"""
)
_FILLERS = THINGS | _words(
    "this that the my selected as to from it me now permanently up down read unread done new special do action ajax yes"
)
_PLURALS = _words("comments messages notifications items sessions users posts changes")
_LOGOUT_PHRASES = re.compile(
    r"abmelden|ausloggen|(?:se )?déconne(?:xion|cter)|cerrar sesión|salir|sair|esci|uitloggen|afmelden"
    r"|wyloguj(?: się)?|logga ut|выйти|выход|ログアウト|退出(?:登录)?|注销|登出|로그아웃"
)
_PHRASES = re.compile(
    rf"{_LOGOUT_PHRASES.pattern}|löschen|entfernen|bearbeiten|abbestellen|supprimer|eliminar|borrar|editar|excluir"
    r"|elimina|modifica|verwijderen|usuń|удалить|править|削除|編集|删除|编辑|삭제"
)
#: Anywhere below these, a path names what a page is about.
MANUALS = _words("doc docs documentation manual reference guide guides help commands man support faq kb hc")
#: Right below these it does too, and further down it may name what to do with that page.
_COLLECTIONS = _words("wiki blog tag tags category")
_SWITCHES = re.compile(r"(?:.*_|.*(?=action))?(?:action|act|do|op|cmd|command|mode|task|func|function|method|a)2?")
_SUBJECTS = _words("q s query search term keyword keywords word tag category name topic slug sort order filter")
_ADDRESSES = re.compile(r"next|return|redir|back|url|uri|ref|from|to$|dest|continue|file|path")  # Where to go later.
_TOKEN = re.compile(
    r"nonce|[cx]srf|sesskey|sectok|^sesc$|formhash|(?:form|post)_key|authenticity"
    r"|^_*(?:auth|access|security|requestverification)?_?token$"
)
SCRIPT = re.compile(r"\.(?:php\d?|aspx?|cgi|pl|jsp|cfm|do|action)$", re.I)
_PAGE_SUFFIX = re.compile(r"\.(?:x?html?|md|txt|pdf|css|js|png|jpg|gif|svg)$", re.I)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_TWO_WORD_VERB = re.compile(r"\b(log|sign|opt|end|add) (?:me )?(out|off|session|to cart)\b")
_ID = re.compile(r"\d+|[0-9a-f-]{12,}", re.I)
_NUMBERED_TITLE = re.compile(r"\d+-[a-z]", re.I)
_DATE = re.compile(r"(?:^|/)(?:19|20)\d\d/\d\d(?:/\d\d)?$")
_OBJECT = re.compile(r"(?:^|&)(?!page=|p=|v=)[\w-]+=\d+(?:&|$)|id=", re.I)
_LOGIN = re.compile(
    r"(?<![a-z])(?:user|wp-)?(?:log|sign)[-_]?(?:in|on)(?![a-z])|anmeld|/connexion|/(?:sso|auth|cas)(?:/|$)", re.I
)


def split_words(text: str) -> list[str]:
    """deleteComment, delete_comment and "Delete comment" all give two words; "log out" gives one."""
    words = " ".join(_WORD.findall(text)).lower()
    return _TWO_WORD_VERB.sub(lambda verb: verb[1] + verb[2].replace(" ", ""), words).split()


def is_verb(word: str) -> bool:
    return word in _VERBS


def _command(words: list[str], fillers: frozenset[str] = _FILLERS) -> str | None:
    """The verb, if the words are one with nothing but fillers. A verb and its thing may be run together."""
    verbs, things = [], (THINGS | _PLURALS) & fillers | {""}
    for word in words:
        cuts = range(len(word), 2, -1)
        verb = next((word[:cut] for cut in cuts if word[:cut] in _VERBS and word[cut:] in things), None)
        if verb is None and word not in fillers:
            return None
        if verb:
            verbs.append(verb)
    return min(verbs, key=lambda verb: verb in _AMBIGUOUS, default=None)


def _segment_acts(above: list[str], segment: str, below: list[str], query: str) -> bool:
    is_script, is_document = bool(SCRIPT.search(segment)), bool(_PAGE_SUFFIX.search(segment))
    words = split_words(segment.rpartition(".")[0] if is_script or is_document else segment)
    if not words or len(words) > 4 or _NUMBERED_TITLE.match(segment):
        return False
    after_id = len(above) > 1 and _is_id(above[-1]) and not _DATE.search("/".join(above))
    has_object = after_id or any(map(_is_id, below[:1])) or bool(_OBJECT.search(query))
    names_a_page = _COLLECTIONS.intersection(above[-1:]) and not below
    is_topic = bool(MANUALS.intersection(map(str.lower, above)) or names_a_page) and ":" not in segment
    verb = _command(words, _FILLERS | _PLURALS)
    if verb in _LOGOUTS or (words[-1] in _LOGOUTS and "-" not in segment):
        return not (is_topic and is_document)
    if is_topic and not (is_script or (after_id and len(words) == 1)):
        return False
    if verb is None or verb == "report":
        is_new_thing = is_script and words[-1] == "new" and words[0] in THINGS  # Its form may create a draft.
        return is_new_thing or (len(words) <= 3 and (has_object or is_script) and bool(_STRONG & {words[0], words[-1]}))
    if is_document:
        return bool(_OBJECT.search(query))
    if verb in _NOUNS and len(words) == 1:
        return after_id or bool(_OBJECT.search(query))
    is_title = not segment.islower() and not below  # As a wiki has them.
    has_thing = len(above) > 0 and above[-1] in THINGS and len(below) > 0  # As in /cart/add/blue-shoe.
    return has_object or has_thing or is_script or len(words) > 1 or not (verb in _AMBIGUOUS or is_title)


def _is_id(segment: str) -> bool:
    return bool(_ID.fullmatch(segment))


def _in_path(path: str, query: str) -> str | None:
    segments = [unquote(segment.partition(";")[0]) for segment in path.split("/") if segment][:20]
    for place, segment in enumerate(segments):
        if _segment_acts(segments[:place], segment, segments[place + 1 :], query):
            return segment
    return None


def _parameter_acts(name: str, value: str, query: str) -> bool:
    key, words = name.lower(), split_words(value[:200])
    if _SWITCHES.fullmatch(key):
        is_run_together = any(word.startswith(("delete", "remove")) and word[6:] not in ("d", "s") for word in words)
        return is_run_together or (len(words) <= 4 and any(_command([word], _FILLERS | _PLURALS) for word in words))
    if "/" in value and not _ADDRESSES.search(key):  # A route, as in ?r=post/delete.
        return _in_path(value, query) is not None
    if key in _SUBJECTS:
        return False
    by_name, by_value = _command(split_words(name)), _command(words)
    if by_value in _STRONG and value.islower() and key in ("page", "p", "r", "route", "view") and _OBJECT.search(query):
        return True
    if value.isdigit() and _STRONG.intersection(split_words(name)[:1]):
        return True
    return bool(by_name and by_name not in _AMBIGUOUS) or by_value in _LOGOUTS


def _in_query(query: str) -> str | None:
    for name, value in parse_qsl(query.replace(";", "&"), keep_blank_values=True, errors="replace"):
        if _parameter_acts(name, value, query):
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


def command_in_text(text: str) -> str | None:
    """The verb, if the text is a command whatever it links to."""
    if len(text) > 200 or len(text := " ".join(text.split())) > 40 or not (words := split_words(text.lower())):
        return None
    foreign = re.findall(r"\w+", text.lower())
    spoken = [" ".join(foreign), *(foreign[:1] + foreign[-1:] if len(foreign) <= 3 else ())]
    if phrase := next(filter(_PHRASES.fullmatch, spoken), None):
        return "logout" if _LOGOUT_PHRASES.fullmatch(phrase) else phrase
    if words[0] in _LOGOUTS and len(words) <= 3:  # As in "Log out Ann".
        return words[0]
    verb = _command(words) if words[0] in _VERBS or words[0] == "yes" else None
    return verb if verb not in _AMBIGUOUS | _WAYS_BACK or len(words) > 1 else None


def text_acts(text: str, url: str) -> bool:
    """Whether a link's text is a command. One that only repeats the name of a page, as "Vote" may, is not."""
    if len(text) > 200 or not (words := split_words(text.lower())):
        return False
    path, _, query = split(url)[1].partition("?")
    has_id = bool(_OBJECT.search(query)) or any(map(_is_id, path.split("/")))
    is_order = words[0] in _STRONG and words[0] != "edit" and len(words) <= 3 and has_id  # As "Delete product".
    if not (is_order or command_in_text(text)):
        return False
    names = (path.rstrip("/").rpartition("/")[2].partition(".")[0], *(value for _, value in parse_qsl(query)))
    return words not in [split_words(unquote(name)) for name in names]


def leads_elsewhere(url: str, href: str) -> bool:
    """With only a fragment added, a link may well lead to the page that it is on, and leave the acting to a script."""
    return url.startswith(WEB) and ("?" in href or "#" not in href)


def is_logout(text: str, href: str) -> bool:
    words = split_words(href[-200:].rstrip("/"))
    is_about_it = "-" in href.rstrip("/").rpartition("/")[2].partition("?")[0].replace("-out", "").replace("wp-", "")
    return (bool(_LOGOUTS.intersection(words)) and not is_about_it) or command_in_text(text) in _LOGOUTS


def is_login_url(url: str) -> bool:
    """By its address alone. What a parameter says of where to go afterwards does not count."""
    path, _, query = split(url)[1].partition("?")
    values = (
        value for name, value in parse_qsl(query) if _SWITCHES.fullmatch(name.lower()) or name in ("title", "page")
    )
    last = "/" + "/".join(unquote(path).strip("/").split("/")[-2:])
    return any(_LOGIN.search(part) and len(split_words(part.rpartition("/")[2])) <= 3 for part in (last, *values))

"""The signs that a rendered page lacks what it was to show."""

import re
from typing import NamedTuple

from pickytui.model.urls import domain_of, host_of

#: These two match the whole text of an element, in any case. The browser runs them, so they are JavaScript's too.
PLACEHOLDER = (
    r"^(?:(?:loading|fetching|please wait|one moment|just a moment|chargement|cargando|carregando|caricamento|laden"
    r"|wird geladen|lädt|bezig met laden|ładowanie|загрузка|yükleniyor|laddar)(?:[ ,][^.…]{1,40})? ?(?:\.{2,}|…)"
    r"|(?:loading|please wait)[.!]?|(?:正在加载|加载中|載入中|読み込み中|로딩 ?중)[.…]*)$"
)
APOLOGY = (
    r"^(?:(?:oops|whoops|sorry|error|uh[ -]oh)\W+)*(?:something went wrong|(?:unexpected )?application error"
    r"|an? (?:unexpected |unknown )?error (?:has )?occurred|error (?:loading|fetching)|network error"
    r"|(?:we )?(?:failed to|unable to|could not|couldn.t|cannot|can.t) (?:load|fetch|connect)"
    r"|etwas ist schiefgelaufen|ein fehler ist aufgetreten|une erreur (?:est survenue|s.est produite)|algo salió mal"
    r"|se ha producido un error|algo deu errado|произошла ошибка|что-то пошло не так|エラーが発生しました|出错了"
    r"|加载失败).{0,140}$"
)
_TELEMETRY = re.compile(
    r"analytics|telemetry|sentry|plausible|matomo|piwik|umami|doubleclick|hotjar|mixpanel|amplitude|posthog|clarity\.ms"
    r"|segment\.(?:io|com)|nr-data|datadog|/cdn-cgi/|/_vercel/|/api/(?:event|send)$"
    r"|/(?:collect|track(?:ing)?|beacon|rum|envelope|ping|heartbeat|logs?|logging|vitals|pageviews?|hit)(?:\.php)?/?$",
    re.I,
)
_ONLY_COUNTS = re.compile(
    r"(?:post|page|track|count|record)[_-]?(?:views?|hits?|visits?)|views?[_-]?count|consent", re.I
)
_ASKS = re.compile("search|quer|graphql|index|list|filter", re.I)


class Signs(NamedTuple):
    placeholder: str = ""
    apology: str = ""
    is_sparse: bool = False  # It has hardly any text of its own.
    had_trouble: bool = False  # A script or a request failed.
    lost: str = ""  # The first request for content that got no answer, with the cause.


def may_bring_content(url: str, page_url: str, posted: str | None) -> bool:
    """For a script's request for data. Of other sites only a search service or an API counts, which take POSTs."""
    address = url.partition("?")[0]
    if _TELEMETRY.search(address) or (posted is not None and _ONLY_COUNTS.search(f"{url} {posted[:300]}")):
        return False
    is_own = domain_of(host_of(url)) == domain_of(host_of(page_url))
    return is_own or (posted is not None and bool(_ASKS.search(f"{address} {posted[:300]}")))


def what_is_lacking(signs: Signs) -> str | None:
    """An article may well be about an error, so an apology counts only on a page that is bare or had trouble."""
    if signs.lost:
        return signs.lost
    if signs.placeholder:
        return f'it still shows "{signs.placeholder}"'
    return f'it says "{signs.apology}"' if signs.apology and (signs.is_sparse or signs.had_trouble) else None

"""Finding out that a crawl is of a preview, and storing where that will live."""

from peewee import Value

from pickytui.model.urls import host_of, split, url_key, without_www
from pickytui.model.values import Result, State, UrlFlag
from pickytui.rules.addresses import is_private_host
from pickytui.rules.discovery import Discovery
from pickytui.rules.production import Production, as_given, by_canonical, by_sitemap, is_elsewhere, widened
from pickytui.store import queries
from pickytui.store.schema import Control, Url
from pickytui.store.writer.discovery import add_urls
from pickytui.store.writer.url_updates import ask_for_review
from pickytui.store.writer.urls import UrlWriter

_OF_ONE_URL = UrlFlag.SEED | UrlFlag.REVISIT | UrlFlag.ANY_HOST


def set_production(urls: UrlWriter, production: Production | None) -> None:
    """The URLs of the live site that are known already are looked up on the preview too."""
    db = urls.db
    db.execute(Control.update(production=production and production.stored(), revision=Control.revision + 1))
    urls.rules.production = production
    ask_for_review(db)
    if production is None:
        return
    urls.log("scope", production.preview, str(production))
    known = Url.select(Url.url, Url.depth, Url.flags, Url.parent_id, Url.referrer_id)
    names_it = db.position(Url.url, Value(without_www(host_of(production.live)))) > 0
    trusted = (db.value(Url.select(Url.flags).order_by(Url.id).limit(1)) or 0) & UrlFlag.TRUSTED
    for url, depth, flags, *route in db.rows(known.where(names_it)):
        if (twin := production.on_preview(url)) != url:
            add_urls(urls, [twin], [url_key(twin)], Discovery(depth, flags & ~_OF_ONE_URL | trusted, *route))


def apply_base_url(urls: UrlWriter) -> None:
    """For a crawl whose --base-url has changed. Until a seed has been read, there is nothing to pair it with."""
    db, base_url = urls.db, urls.rules.settings.base_url
    seeds = queries.rows_at(db, queries.all_seeds(db).first(1)).values()
    pages = [end for seed in seeds if (end := queries.redirects_from(db, seed)[-1]).has_page]
    production = as_given(base_url, pages[0].url) if base_url and pages else None
    if production != urls.rules.production:
        set_production(urls, production)


class PreviewDetector:
    """Only a crawl that starts from one site can be of a preview."""

    def __init__(self, urls: UrlWriter) -> None:
        self._urls = urls
        self._start: str | None = None  # Where the first seed ends.
        self._is_live = False  # A page has named its own site.

    def note(self, result: Result) -> None:
        """Call this before a result's links are added."""
        if result.parsed and result.state is State.FETCHED and not self._is_live and (found := self._shown_by(result)):
            rules = self._urls.rules
            is_crawled = rules.scope.reaches(split(found.live)[0]) and not rules.settings.base_url
            if is_crawled or not self._has_one_site():
                self._is_live = True
            else:
                set_production(self._urls, found)

    def _has_one_site(self) -> bool:
        return len({split(seed)[0].partition(":")[2] for seed in queries.all_seeds(self._urls.db).first(1000)}) == 1

    def _shown_by(self, result: Result) -> Production | None:
        job, page, rules = result.job, result.page, self._urls.rules
        url, canonical = job.url, page.canonical
        is_start = self._start is None and bool(job.flags & UrlFlag.SEED)
        self._start = url if is_start else self._start
        if known := rules.production:
            is_beside = split(url)[0] == split(known.preview)[0] and not url.startswith(known.preview)
            is_open = is_beside and not rules.settings.base_url
            return widened(known, url, canonical) if is_open and canonical and is_elsewhere(canonical, url) else None
        if rules.settings.base_url:
            return as_given(rules.settings.base_url, url) if is_start else None
        if self._start is None or split(url)[0] != split(self._start)[0]:
            return None
        if page.lists and job.flags & UrlFlag.SITEMAP:
            return self._by_sitemap(result)
        if canonical and not is_elsewhere(canonical, url):
            self._is_live = True
        # On a public site, an article with a foreign canonical is more likely to be reprinted from there.
        elif canonical and (is_start or (result.private and job.depth <= 1)):
            return by_canonical(url, canonical, self._start, page.links)
        return None

    def _by_sitemap(self, result: Result) -> Production | None:
        """Other sitemaps may well be kept on another host, so an index counts only on a private address."""
        url, entries = result.job.url, result.page.links
        if not (entries and all(is_elsewhere(entry, url) for entry in entries)):
            return None
        found = by_sitemap(url, entries, self._is_any_known)
        if found and result.page.lists == "sitemaps":
            return found if result.private and not is_private_host(host_of(found.live)) else None
        return found if found and self._is_any_known(list(map(found.on_preview, entries))) else None

    def _is_any_known(self, addresses: list[str]) -> bool:
        keys = list(map(url_key, addresses))
        known = self._urls.look_up(keys)
        return any(key in known for key in keys)

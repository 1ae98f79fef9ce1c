"""Reading whether a host is crawled over HTTPS."""

from pickytui.model.reasons import Reason
from pickytui.model.urls import origin_host, split, without_www
from pickytui.rules.login import Schemes
from pickytui.rules.scope import site_key
from pickytui.store.backends.database import Database
from pickytui.store.queries import rows_at
from pickytui.store.schema import Host, Origin, Seed

_SEEDS_READ = 100


def schemes_of(db: Database, origin: str) -> Schemes:
    host = without_www(origin_host(origin))
    hosts = [host, f"www.{host}"]
    on_hosts = Seed.select(Seed.url).where(db.among(Seed.site, list(map(site_key, hosts)))).limit(_SEEDS_READ)
    secure = rows_at(db, db.column(on_hosts.where(Seed.url.startswith("https:")))).values()
    plain = rows_at(db, db.column(on_hosts.where(Seed.url.startswith("http:")))).values()
    fetched = Origin.select(Origin.name).join(Host, on=Host.id == Origin.host_id)
    answered = db.column(fetched.where(db.among(Host.name, hosts), Origin.good_urls.is_null(False)))
    twins = (origin, origin.replace("//www.", "//"), origin.replace("//", "//www."))
    return Schemes(
        is_seed=any(
            split(row.url)[0] in twins and row.parent_id is None and not (row.redirect_to or "").startswith("https:")
            for row in plain
        ),
        has_https=any(row.reason != Reason.NO_HTTPS for row in secure)
        or any(name.startswith("https:") for name in answered),
    )

"""The one object that every front end opens."""

import os
import re
from typing import Self

from pickytui.errors import UsageError
from pickytui.store.database import Address, Database, is_database_url
from pickytui.store.file import CrawlFile
from pickytui.store.steering import Steering
from pickytui.util.extras import need


def open_database(address: Address, *, create: bool = False) -> Database:
    if is_database_url(address):
        need("psycopg", "postgres")
        from pickytui.store.postgres import PostgresCrawl

        return PostgresCrawl(os.fspath(address), create=create)
    if scheme := re.match(r"([\w+]+)://", os.fspath(address)):
        raise UsageError(f"a crawl is kept in a file or at postgresql://, not at {scheme[0]}")
    return CrawlFile(address, create=create)


class Crawl(Steering):
    """A crawl, in a file or in PostgreSQL, with all its queries and commands. An engine need not be running."""

    def __init__(self, db: Address, *, create: bool = False) -> None:
        self.file = open_database(db, create=create)

    def close(self) -> None:
        self.file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

"""Choosing the backend for an address."""

import os
import re

from pickytui.errors import UsageError
from pickytui.store.backends.database import Address, Database, is_database_url
from pickytui.store.backends.sqlite import SqliteCrawl
from pickytui.util.extras import need


def open_database(address: Address, *, create: bool = False) -> Database:
    if is_database_url(address):
        need("psycopg", "postgres")
        from pickytui.store.backends.postgres import PostgresCrawl

        return PostgresCrawl(os.fspath(address), create=create)
    if scheme := re.match(r"([\w+]+)://", os.fspath(address)):
        raise UsageError(f"a crawl is kept in a file or at postgresql://, not at {scheme[0]}")
    return SqliteCrawl(address, create=create)

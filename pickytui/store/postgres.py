"""A crawl in PostgreSQL: one schema of a database, reached through peewee and psycopg 3."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode

import peewee
import psycopg
from psycopg.types.numeric import FloatLoader

from pickytui.errors import LostError, StoreError, UsageError
from pickytui.store import schema
from pickytui.store.database import Among, SharedDatabase
from pickytui.util.text import printable

_URL = re.compile(r"\s*postgres(?:ql)?://(?:([^:@/]*)(?::(.*))?@)?([^@?]*)(?:\?(.*?))?\s*", re.I | re.S)
# With no login before the host, an "@" belongs to the query. Otherwise it ends a password, which may hold anything.
_PLAIN_URL = re.compile(r"\s*postgres(?:ql)?://()()([^:@?/]*(?::\d+)?(?:/[^@?]*)?)(?:\?(.*?))?\s*", re.I | re.S)
_FIELD_TYPES = {"INT": "BIGINT", "AUTO": "BIGSERIAL", "FLOAT": "DOUBLE PRECISION", "TEXT": 'TEXT COLLATE "C"'}
_SESSION = (
    "SET lock_timeout = '1s'",
    "SET jit = off",
    "SET enable_seqscan = off",  # Plans are kept, and one made while the tables were empty would scan them for good.
    "SET random_page_cost = 1.1",
    "SET synchronous_commit = off",  # As in SQLite: a crash of the server may lose the last commits, which are redone.
)
_FUNCTION = "CREATE FUNCTION {} RETURNS {} LANGUAGE sql IMMUTABLE AS 'SELECT {}'"
_OWN_OBJECTS = (
    _FUNCTION.format("min(anycompatible, anycompatible)", "anycompatible", "least($1, $2)"),
    _FUNCTION.format("max(anycompatible, anycompatible)", "anycompatible", "greatest($1, $2)"),
    _FUNCTION.format("instr(text, text)", "integer", "strpos($1, $2)"),
    _FUNCTION.format("casefold(text)", "text", 'lower($1 COLLATE "default")'),
    "CREATE TABLE words (id BIGINT PRIMARY KEY, title TSVECTOR, text TSVECTOR)",
    "CREATE INDEX words_title ON words USING gin (title)",
    "CREATE INDEX words_text ON words USING gin (text)",
    *(
        statement
        for name, (when, body) in schema.TRIGGERS.items()
        for statement in (
            f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body} RETURN NULL; END $$",
            f"CREATE TRIGGER {name} {when} FOR EACH ROW EXECUTE FUNCTION {name}()",
        )
    ),
    f"CREATE TABLE pickytui_format AS SELECT {schema.FORMAT} AS version",
)
_LOCKS = """FROM pg_locks l JOIN pg_stat_activity a USING (pid) WHERE locktype = 'advisory' AND granted
    AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND classid::bigint = ?"""
_STALLED_WRITER = "objid = 0 AND wait_event LIKE 'Client%' AND state_change < clock_timestamp() - interval '3 s'"
_LONGEST_WORD = 100
_MOST_WORD_BYTES = (
    900_000  # A tsvector holds 1 MB. A page with more gets `_ANY_WORD` instead, which every search asks for.
)
_ANY_WORD = "*"


@lru_cache(2000)
def translate(sql: str) -> str:
    """From the store's SQL to PostgreSQL's. The functions that SQLite has and PostgreSQL lacks are in the schema."""
    sql = re.sub(r" INDEXED BY \w+|(?<=[ (])\+(?=[a-z])", "", sql)  # Hints to SQLite's planner.
    sql = re.sub(r"(NOT )?IN \(SELECT value FROM json_each\(\?\)\)", lambda m: "!= ALL(?)" if m[1] else "= ANY(?)", sql)
    highest = 0

    def number(match: re.Match[str]) -> str:
        nonlocal highest
        if match[0][0] == "'":
            return match[0]
        place = int(match[0][1:] or highest + 1)
        highest = max(highest, place)
        return f"${place}"

    return re.sub(r"'[^']*'|\?\d*", number, sql)


def _adapted(values: Sequence[object]) -> list[object]:
    return [value if type(value) in (int, float, bytes, type(None)) else _plain(value) for value in values]


def _plain(value: object) -> object:
    if isinstance(value, Among):
        return "{" + value[1:-1] + "}"
    if isinstance(value, str):
        return (value.value if isinstance(value, Enum) else value).replace("\0", "")
    return int(value) if isinstance(value, bool) else value


class _Sums(FloatLoader):
    """PostgreSQL adds integers up to a numeric, which would come as a Decimal."""

    def load(self, data: Any) -> Any:
        return int(number) if (number := super().load(data)).is_integer() else number


class _Peewee(peewee.PostgresqlDatabase):
    def __init__(self, url: str, schema_name: str) -> None:
        super().__init__(url, prefer_psycopg3=True, field_types=_FIELD_TYPES)
        self._url, self._schema_name = url, schema_name

    def execute_sql(self, sql: str, params: Any = None) -> Any:
        return super().execute_sql(sql.removesuffix(" WITHOUT ROWID"), params)  # type: ignore[no-untyped-call]

    def _connect(self) -> Any:
        # A network that has gone silent must not hold a worker for the quarter of an hour that TCP would allow.
        patience = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 5, "keepalives_interval": 5}
        given = psycopg.conninfo.conninfo_to_dict(self._url)
        options: dict[str, Any] = {"application_name": "pickytui", "client_encoding": "utf8", **patience, **given}
        connection = psycopg.connect(autocommit=True, **options)
        connection.adapters.register_loader("numeric", _Sums)
        connection.execute("; ".join([*_SESSION, f'SET search_path = "{self._schema_name}"']))
        return connection


class PostgresCrawl(SharedDatabase):
    def __init__(self, url: str, *, create: bool = False) -> None:
        if not (match := _PLAIN_URL.fullmatch(url) or _URL.fullmatch(url)):
            raise UsageError("a database's URL looks like postgresql://user:password@host/database")
        user, password, place, query = match.groups("")
        options = dict(parse_qsl(query))
        self._schema = options.pop("schema", "pickytui")
        if not re.fullmatch(r"[a-z_][a-z0-9_]{0,62}", self._schema):
            raise UsageError("schema= in a database's URL takes lower-case letters, digits and _")
        self._secrets = [secret for secret in (password, unquote(password), options.get("password")) if secret]
        shown = "&".join(pair for pair in query.split("&") if "password=" not in pair)
        self.name = printable(f"postgresql://{user}{'@' * bool(user)}{place}?{shown}".removesuffix("?"))
        self.address, self.stem = url, self._schema
        login = f"{user}:{quote(unquote(password), '')}@" if password else f"{user}@" * bool(user)
        self.db = _Peewee(
            f"postgresql://{login}{place}?{urlencode(options, quote_via=quote)}".removesuffix("?"), self._schema
        )
        self._key, self._offset = 0, 0.0
        try:
            self._open(create)
        except StoreError:
            self.close()
            raise

    def _open(self, create: bool) -> None:
        self._set_clock(self.value("SELECT extract(epoch FROM clock_timestamp())::float8"))
        tables = "SELECT tablename FROM pg_tables WHERE schemaname = ?"
        if create and not self.rows(tables, self._schema):
            with self.reading(), self.db.connection().transaction():
                self.run("SET LOCAL lock_timeout = 0")
                self.run("SELECT pg_advisory_xact_lock(hashtext(?))", self._schema)  # Workers may start together.
                if not self.rows(tables, self._schema):
                    if not self.value("SELECT to_regnamespace(?)", self._schema):
                        self.run(f'CREATE SCHEMA "{self._schema}"')
                    schema.create(self.db, _OWN_OBJECTS)
                    self._add_first_rows()
        if ("pickytui_format",) not in (found := self.rows(tables, self._schema)):
            raise StoreError(
                f"{self.name} is not a pickytui crawl; it was left untouched"
                if found
                else f"there is no crawl at {self.name}"
            )
        self._check_format(self.value("SELECT version FROM pickytui_format"))
        self._key = self.value("SELECT to_regnamespace(?)::oid::bigint % 2147483647", self._schema)

    def _set_clock(self, moment: float) -> None:
        self._offset = moment - time.monotonic()

    def now(self) -> float:
        """The database's time, whatever this machine's clock says."""
        return time.monotonic() + self._offset

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (psycopg.Error, peewee.PeeweeException) as error:
            words = " ".join(str(error).split("\n")[0].split())
            for secret in self._secrets:
                words = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", words)
            going_down = str(getattr(getattr(error, "orig", error), "sqlstate", "")).startswith(("57P", "08"))
            if going_down or self.db.is_closed() or self.db.connection().closed:
                self.close()
                raise LostError(f"cannot reach {self.name}: {printable(words.rpartition('failed: ')[2])}") from None
            raise StoreError(f"cannot use {self.name}: {printable(words)}") from None

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Statements are sent without waiting for their answers, so a commit takes few round trips."""
        with self.reading():
            connection = self.db.connection()
            while not self._begin():
                self.run(f"SELECT pg_terminate_backend(pid) {_LOCKS} AND {_STALLED_WRITER}", self._key)
            try:
                with connection.pipeline():
                    yield
                    self.run("COMMIT")
            except BaseException:
                with suppress(psycopg.Error):
                    connection.execute("ROLLBACK")
                raise

    def _begin(self) -> bool:
        """Wait a second for the turn to write. Whoever keeps it while saying nothing is frozen, and is cut off."""
        connection = self.db.connection()
        sql = f"BEGIN; SELECT extract(epoch FROM clock_timestamp())::float8 FROM pg_advisory_xact_lock({self._key}, 0)"
        try:
            cursor = connection.execute(sql, prepare=False)
        except psycopg.errors.LockNotAvailable:
            connection.execute("ROLLBACK")
            return False
        cursor.nextset()
        self._set_clock(cursor.fetchone()[0])
        return True

    def _execute(self, sql: str, values: Sequence[object]) -> Any:
        return psycopg.RawCursor(self.db.connection()).execute(translate(sql), _adapted(values))

    def run(self, sql: str, *values: object) -> None:
        with self.reading():
            self._execute(sql, values)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        for row in rows:
            self._execute(sql, row)

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self.reading():
            return list(self._execute(sql, values).fetchall())

    def changed(self, sql: str, *values: object) -> int:
        return int(self.value(f"WITH changed AS ({sql} RETURNING 1) SELECT count(*) FROM changed", *values))

    def rows_were_copied(self) -> None:
        for table in (table._meta.table_name for table in schema.TABLES if table._meta.auto_increment):
            self.run(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), greatest(max(id), 1)) FROM {table}")
        self.run("ANALYZE url, page, content, link, host, origin")

    def close(self) -> None:
        with suppress(psycopg.Error, peewee.PeeweeException):
            self.db.close()

    def index_words(self, pages: Sequence[tuple[int, str, str]]) -> None:
        def distinct(words: str) -> str:
            joined = " ".join({word[:_LONGEST_WORD] for word in words.split()})
            return joined if len(joined.encode()) + 4 * joined.count(" ") < _MOST_WORD_BYTES else _ANY_WORD

        vector = "array_to_tsvector(string_to_array(?, ' '))"
        self.run_many(
            f"INSERT INTO words VALUES (?, {vector}, {vector})",
            [(n, distinct(a), distinct(f"{a} {b}")) for n, a, b in pages],
        )

    def pages_with_words(self, words: Sequence[str], *, in_title: bool, open_ended: bool) -> set[int]:
        """The order of the words is left to the text to confirm."""
        query = " & ".join(f"'{word[:_LONGEST_WORD]}'" for word in words) + ":*" * open_ended + f" | '{_ANY_WORD}'"
        return {
            id_
            for (id_,) in self.rows(
                f"SELECT id FROM words WHERE {'title' if in_title else 'text'} @@ ?::tsquery", query
            )
        }

    def session(self) -> object:
        with self.reading():
            return self.db.connection()

    def lock_worker(self, worker_id: int) -> None:
        self.rows("SELECT pg_advisory_lock(?::integer, ?::integer)", self._key, worker_id)

    def unlock_worker(self, worker_id: int) -> None:
        self.rows("SELECT pg_advisory_unlock(?::integer, ?::integer)", self._key, worker_id)

    def live_workers(self) -> set[int]:
        return {id_ for (id_,) in self.rows(f"SELECT objid::bigint {_LOCKS} AND objid != 0", self._key)}

    def cut_off(self, worker_id: int) -> None:
        self.rows(f"SELECT pg_terminate_backend(pid) {_LOCKS} AND objid::bigint = ?", self._key, worker_id)

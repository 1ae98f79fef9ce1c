"""A crawl in PostgreSQL: one schema of a database, reached through peewee and psycopg 3."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum
from typing import Any, ClassVar
from urllib.parse import parse_qsl, quote, unquote, urlencode

import peewee
import psycopg
from peewee import SQL, NodeList, fn
from psycopg.types.numeric import FloatLoader

from pickytui.errors import ConflictError, LostError, StoreError, UsageError
from pickytui.rules.patterns import with_escapes
from pickytui.store import schema
from pickytui.store.backends.database import Database, Query, SharedDatabase, Sql, parameter
from pickytui.store.drivers import give_peewee_psycopg
from pickytui.util.text import printable

_URL = re.compile(r"\s*postgres(?:ql)?://(?:([^:@/]*)(?::(.*))?@)?([^@?]*)(?:\?(.*?))?\s*", re.I | re.S)
# With no login before the host, an "@" belongs to the query. Otherwise it ends a password, which may hold anything.
_PLAIN_URL = re.compile(r"\s*postgres(?:ql)?://()()([^:@?/]*(?::\d+)?(?:/[^@?]*)?)(?:\?(.*?))?\s*", re.I | re.S)
_FIELD_TYPES = {"INT": "BIGINT", "AUTO": "BIGSERIAL", "FLOAT": "DOUBLE PRECISION", "TEXT": 'TEXT COLLATE "C"'}
_SESSION = (
    "SET lock_timeout = '1s'",
    "SET jit = off",
    "SET default_transaction_isolation = 'read committed'",  # We must see what the holder of a lock has done.
    "SET enable_seqscan = off",  # Plans are kept, and one made while the tables were empty would scan them for good.
    "SET random_page_cost = 1.1",
    "SET synchronous_commit = off",  # As in SQLite: a crash of the server may lose the last commits, which are redone.
)
_FUNCTIONS = [
    f"""CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        {" ".join(f"IF {condition} THEN {step}; END IF;" for condition, step in steps)} RETURN NULL; END $$"""
    for name, (_, steps) in schema.TRIGGERS.items()
]
# It can be deferred, so that a parallel transaction adds hosts without touching the totals before it has the lock.
_HOST_TRIGGER = f"""CREATE CONSTRAINT TRIGGER host_added {schema.TRIGGERS["host_added"][0]} DEFERRABLE
    FOR EACH ROW EXECUTE FUNCTION host_added()"""
_NO_COMPRESSION = "ALTER TABLE content " + ", ".join(  # These are compressed already.
    f"ALTER {column} SET STORAGE EXTERNAL" for column in ("links", "text", "body", "served")
)
_OWN_OBJECTS = (
    "CREATE TABLE words (id BIGINT PRIMARY KEY, title TSVECTOR, text TSVECTOR)",
    "CREATE INDEX words_title ON words USING gin (title)",
    "CREATE INDEX words_text ON words USING gin (text)",
    _NO_COMPRESSION,
    f"CREATE TABLE pickytui_format AS SELECT {schema.FORMAT} AS version",
)
# A network that has gone silent must not hold a worker for the quarter of an hour that TCP would allow.
_CONNECTION: dict[str, Any] = {
    "application_name": "pickytui",
    "client_encoding": "utf8",
    "connect_timeout": 5,
    "tcp_user_timeout": 15_000,
    "keepalives_idle": 5,
    "keepalives_interval": 5,
}
#: The advisory locks of one crawl. Lock 0 is the right to write; any other belongs to the worker with that id.
_LOCKS = """FROM pg_locks l JOIN pg_stat_activity a USING (pid) WHERE locktype = 'advisory' AND granted
    AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND classid::bigint = %s"""
_STALLED_WRITER = "objid = 0 AND wait_event ^@ 'Client' AND state_change < clock_timestamp() - interval '3 s'"
_NOW = "SELECT extract(epoch FROM clock_timestamp())::float8"
_BY_INDEX = "SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off"  # See enable_seqscan.
# The holder of the write lock may be waiting for our rows. We give up before PostgreSQL would call that a deadlock.
# A worker that freezes here would keep its rows for ever, so the server ends its connection.
_IN_PARALLEL = f"""SET LOCAL lock_timeout = '600ms'; SET LOCAL idle_in_transaction_session_timeout = '4s';
    SET CONSTRAINTS ALL DEFERRED; {_BY_INDEX}"""
_UNDER_LOCK = f"SET LOCAL lock_timeout = '10s'; SET LOCAL idle_in_transaction_session_timeout = 0; {_BY_INDEX}"
_BLOCKED = ("55P03", "40P01")  # A lock that is not available, and a deadlock.
_KEY_TAKEN = "23505"
_GOING_DOWN = ("57P", "08")
_SPECIAL, _IN_ARRAY = re.compile('["\\\\\0]'), str.maketrans({'"': '\\"', "\\": "\\\\", "\0": None})
_LONGEST_WORD = 100
# A tsvector holds 1 MB. A page with more gets `_ANY_WORD` instead, which every search asks for.
_MOST_WORD_BYTES = 900_000
_ANY_WORD = "*"


def _adapted(values: Sequence[object]) -> list[object]:
    return [value if type(value) in (int, float, bytes, type(None)) else _plain(value) for value in values]


def _plain(value: object) -> object:
    if isinstance(value, list):
        return "{" + json.dumps(value)[1:-1] + "}"  # An array as text, which suits a column of any type.
    if isinstance(value, str):
        return (value.value if isinstance(value, Enum) else value).replace("\0", "")
    return int(value) if isinstance(value, bool) else value


def _array_item(text: str | None) -> str:
    if text is None:
        return "NULL"
    return f'"{text.translate(_IN_ARRAY) if _SPECIAL.search(text) else text}"'


def _array(values: tuple[Any, ...]) -> tuple[str, object] | None:
    """A placeholder with its type, and its value. Arrays are written as text, since psycopg adapts item by item."""
    kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return None
    if bytes in kinds:
        return "%b::bytea[]", list(values)
    if any(issubclass(kind, str) for kind in kinds):
        return "%s::text[]", "{" + ",".join(map(_array_item, values)) + "}"
    numbers = json.dumps(values)[1:-1].replace("true", "1").replace("false", "0")
    return "%s::float8[]" if float in kinds else "%s::bigint[]", "{" + numbers + "}"


class _ThreadState(threading.local):
    is_parallel = False  # In a transaction that has yet to take the write lock.


class _Sums(FloatLoader):
    """PostgreSQL adds integers up to a numeric, which would come as a Decimal."""

    def load(self, data: Any) -> Any:
        return int(number) if (number := super().load(data)).is_integer() else number


class _Peewee(peewee.PostgresqlDatabase):
    def __init__(self, url: str, schema_name: str, given: Iterable[str]) -> None:
        defaults = {name: value for name, value in _CONNECTION.items() if name not in given}
        give_peewee_psycopg()
        super().__init__(url, prefer_psycopg3=True, field_types=_FIELD_TYPES, **defaults)
        self._schema_name, self._defaults, self._is_checked = schema_name, defaults, False

    def execute_sql(self, sql: str, params: Any = None) -> Any:
        return super().execute_sql(sql.removesuffix(" WITHOUT ROWID"), params)  # type: ignore[no-untyped-call]

    def connect(self, reuse_if_open: bool = False) -> bool:
        if opened := super().connect(reuse_if_open):
            connection = self.connection()  # type: ignore[no-untyped-call]
            if self._shares_sessions(connection):
                self.close()
                raise StoreError(
                    "a pooler such as pgbouncer shares this database's sessions between clients, and pickytui needs "
                    "its own; connect to PostgreSQL directly, or set pool_mode = session"
                )
            connection.adapters.register_loader("numeric", _Sums)
            connection.execute("; ".join([*_SESSION, f'SET search_path = "{self._schema_name}"']))
        return bool(opened)

    def _shares_sessions(self, connection: Any) -> bool:
        """A pooler makes up the process id that it tells its clients. Locks and settings must belong to one client."""

        def backend(of: Any) -> int:
            return int(of.execute("SELECT pg_backend_pid()", prepare=False).fetchone()[0])

        if self._is_checked or (first := backend(connection)) == connection.info.backend_pid:
            self._is_checked = True
            return False
        with psycopg.connect(self.database, autocommit=True, **self._defaults) as other:
            seen = [(backend(other), backend(connection)) for _ in range(4)]
        self._is_checked = all(theirs != first == ours for theirs, ours in seen)
        return not self._is_checked


class PostgresCrawl(SharedDatabase):
    sql_view_parts: ClassVar = {
        "before": "to_timestamp(",
        "after": ")",
        "sources": "unnest(string_to_array(rtrim(link.sources, ','), ',')::bigint[]) AS sources (value)",
    }
    triggers: ClassVar = (
        *_FUNCTIONS,
        f"CREATE TRIGGER url_changed {schema.TRIGGERS['url_changed'][0]} FOR EACH ROW EXECUTE FUNCTION url_changed()",
        _HOST_TRIGGER,
    )

    def __init__(self, url: str, *, create: bool = False) -> None:
        super().__init__()
        self._thread = _ThreadState()
        if not (match := _PLAIN_URL.fullmatch(url) or _URL.fullmatch(url)):
            raise UsageError("a database's URL looks like postgresql://user:password@host/database")
        user, password, place, query = match.groups("")
        options = dict(parse_qsl(query))
        self._schema = options.pop("schema", "pickytui")
        if not re.fullmatch(r"[a-z_][a-z0-9_]{0,62}", self._schema):
            raise UsageError("schema= in a database's URL takes lower-case letters, digits and _")
        self._secrets = [secret for secret in (password, unquote(password), options.get("password")) if secret]
        shown_query = "&".join(pair for pair in query.split("&") if "password=" not in pair)
        shown_login = f"{user}@" if user else ""
        self.name = printable(f"postgresql://{shown_login}{place}?{shown_query}".removesuffix("?"))
        self.address, self.stem = url, self._schema
        login = f"{user}:{quote(unquote(password), '')}@" if password else shown_login
        target = f"postgresql://{login}{place}?{urlencode(options, quote_via=quote)}".removesuffix("?")
        self.peewee = _Peewee(target, self._schema, options)
        self._lock_key, self._clock_offset = 0, 0.0
        try:
            self._open(create)
        except StoreError:
            self.close()
            raise

    def _open(self, create: bool) -> None:
        self.set_clock(self.value(Sql(_NOW)))
        if create and not self._tables():
            self._create()
        if not (tables := self._tables()):
            raise StoreError(f"there is no crawl at {self.name}")
        if "pickytui_format" not in tables:
            raise StoreError(f"{self.name} is not a pickytui crawl; it was left untouched")
        schema.refuse_newer(self.name, self.format())
        self._lock_key = self._schema_id() % 2_147_483_647

    def _tables(self) -> list[str]:
        return self.column(Sql("SELECT tablename FROM pg_tables WHERE schemaname = %s", [self._schema]))

    def _schema_id(self) -> Any:
        return self.value(Sql("SELECT to_regnamespace(%s)::oid::bigint", [self._schema]))

    def _create(self) -> None:
        if (encoding := self.value(Sql("SHOW server_encoding"))) != "UTF8":
            raise StoreError(
                f"the encoding of {self.name} is {encoding}, which cannot hold the text of every page; "
                "use a database made with: CREATE DATABASE crawls ENCODING 'UTF8' TEMPLATE template0"
            )
        with self._store_errors(), self.peewee.connection().transaction():
            self.execute(Sql("SET LOCAL lock_timeout = 0"))
            self.execute(peewee.Select(columns=[fn.pg_advisory_xact_lock(fn.hashtext(self._schema))]))
            if not self._tables():  # Workers may start together.
                if not self._schema_id():
                    self.execute(Sql(f'CREATE SCHEMA "{self._schema}"'))
                schema.create(self.peewee, _OWN_OBJECTS, self.now())
                self.create_sql_views_and_triggers()

    def format(self) -> int:
        return int(self.value(Sql("SELECT version FROM pickytui_format")))

    def can_write(self) -> bool:
        """A standby cannot be written, and a role may have only the right to read."""
        may_update = "has_table_privilege('pickytui_format', 'UPDATE')"
        return bool(self.value(Sql(f"SELECT {may_update} AND current_setting('transaction_read_only') = 'off'")))

    def set_format(self, version: int) -> None:
        self.execute(Sql("UPDATE pickytui_format SET version = %s", [version]))

    def columns_of(self, table: str) -> set[str]:
        columns = "SELECT column_name FROM information_schema.columns WHERE table_schema = %s AND table_name = %s"
        return set(self.column(Sql(columns, [self._schema, table])))

    def drop_triggers(self) -> None:
        self.execute(Sql("DROP TRIGGER url_changed ON url"))
        self.execute(Sql("DROP TRIGGER host_added ON host"))

    def upgraded_copy(self, upgrade: Callable[[Database], None]) -> Database:
        how = (
            'an older pickytui is crawling it; end all its workers with "pickytui stop", and run this again'
            if self.is_running()
            else "open it once on the primary server, as the role that owns its schema"
        )
        raise StoreError(f"{self.name} is in format {self.format()}, and must be upgraded to be read: {how}")

    @contextmanager
    def leaving_no_trace(self) -> Iterator[None]:
        yield
        with suppress(psycopg.errors.LockNotAvailable):  # Then they are left to the server's own vacuum.
            self.peewee.connection().execute("VACUUM FULL control, cookie, undo")

    def set_clock(self, moment: float) -> None:
        self._clock_offset = moment - time.monotonic()

    def now(self) -> float:
        """The database's time, whatever this machine's clock says."""
        return time.monotonic() + self._clock_offset

    # Statements

    @contextmanager
    def _store_errors(self) -> Iterator[None]:
        try:
            yield
        except (psycopg.Error, peewee.PeeweeException) as error:
            words = " ".join(str(error).split("\n")[0].split())
            for secret in self._secrets:
                words = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", words)
            code = str(getattr(getattr(error, "orig", error), "sqlstate", ""))
            if code in (*_BLOCKED, _KEY_TAKEN) and self._thread.is_parallel:
                raise ConflictError(words) from None
            must_start_afresh = code.startswith(_GOING_DOWN) or code in _BLOCKED
            if must_start_afresh or self.peewee.is_closed() or self.peewee.connection().closed:
                self.close()
                raise LostError(f"cannot reach {self.name}: {printable(words.rpartition('failed: ')[2])}") from None
            raise StoreError(f"cannot use {self.name}: {printable(words)}") from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Statements are sent without waiting for their answers, so a commit takes few round trips."""
        with self._ending_transaction() as stack:
            while not self._begin():
                self._terminate(_STALLED_WRITER)
            stack.enter_context(self.peewee.connection().pipeline())
            yield

    def _begin(self) -> bool:
        """Wait a second for the right to write. Whoever keeps it while saying nothing is frozen, and is cut off."""
        try:
            self._take_write_lock("BEGIN; ")
        except psycopg.errors.LockNotAvailable:
            self.peewee.connection().execute("ROLLBACK")
            return False
        return True

    def _take_write_lock(self, before: str = "") -> None:
        script = f"{before}{_NOW} FROM pg_advisory_xact_lock({self._lock_key}, 0); {_UNDER_LOCK}"
        cursor = self.peewee.connection().execute(script, prepare=False)
        while cursor.description is None:
            cursor.nextset()
        self.set_clock(cursor.fetchone()[0])

    @contextmanager
    def parallel_transaction(self) -> Iterator[Callable[[], None]]:
        def lock() -> None:
            with self._store_errors():
                self._write_gathered()
                self._take_write_lock()
            self._thread.is_parallel = False
            stack.enter_context(self.peewee.connection().pipeline())

        try:
            with self._ending_transaction() as stack:
                self._thread.is_parallel = True
                self.peewee.connection().execute(f"BEGIN; {_IN_PARALLEL}", prepare=False)
                yield lock
        finally:
            self._thread.is_parallel = False

    @contextmanager
    def _ending_transaction(self) -> Iterator[ExitStack]:
        with self._store_errors():
            connection = self.peewee.connection()
            try:
                with ExitStack() as stack:
                    yield stack
                    self.execute(Sql("COMMIT"))
            except BaseException:
                self._gathered.rows.clear()
                with suppress(psycopg.Error):
                    connection.execute("ROLLBACK")
                raise

    def prepare_parallel_commits(self) -> None:
        self.execute(Sql(_NO_COMPRESSION))
        self.rows(Sql("SELECT setval('url_id_seq', greatest(max(id), 1)) FROM url"))

    def reserve_url_ids(self, count: int) -> list[int]:
        ids = Sql("SELECT json_agg(nextval('url_id_seq')) FROM generate_series(1, %s::integer)", [count])
        return self.value(ids) or []

    def _cursor(self, query: Query) -> Any:
        self._write_gathered()
        text, values = self.compile(query)
        return self.peewee.connection().execute(text, _adapted(values))

    def execute(self, query: Query) -> None:
        with self._store_errors():
            self._cursor(query)

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._write_gathered()
        if adapted := list(map(_adapted, rows)):
            self.peewee.connection().cursor().executemany(sql.replace("?", "%s"), adapted)

    def _write_many(self, sql: str, rows: list[Sequence[object]]) -> None:
        """Each column goes as one array, so the statement is the same for any number of rows, and stays prepared."""
        columns = [_array(column) for column in zip(*rows, strict=True)]
        selected = (
            f"{'NULL' if column is None else f'unnest({column[0]})'} AS column{n}"
            for n, column in enumerate(columns, 1)
        )
        statement = sql.replace("VALUES {}", f"SELECT {', '.join(selected)}")
        self.peewee.connection().execute(statement, [column[1] for column in columns if column])

    def changed(self, query: Query) -> int:
        text, bound = self.compile(query)
        return int(self.value(Sql(f"WITH changed AS ({text} RETURNING 1) SELECT count(*) FROM changed", bound)))

    def rows(self, query: Query) -> list[Any]:
        with self._store_errors():
            return list(self._cursor(query).fetchall())

    def rows_were_copied(self) -> None:
        for table in map(schema.describe, schema.TABLES):
            if table.counts_ids:
                sequence = fn.pg_get_serial_sequence(table.name, "id")
                self.execute(table.model.select(fn.setval(sequence, fn.greatest(fn.max(table.model.id), 1))))
        self.execute(Sql("ANALYZE url, page, content, link, host, origin"))

    def close(self) -> None:
        with suppress(psycopg.Error, peewee.PeeweeException):
            self.peewee.close()

    # Expressions

    def among(self, column: Any, values: Any) -> Any:
        return column == fn.ANY(parameter(values))

    def listed(self, integers: Any) -> Any:
        return peewee.Select(columns=[fn.unnest(parameter(integers).cast("BIGINT[]")).alias("value")]).alias("listed")

    def least(self, *values: Any) -> Any:
        return fn.least(*values)

    def greatest(self, *values: Any) -> Any:
        return fn.greatest(*values)

    def position(self, text: Any, part: Any) -> Any:
        return fn.strpos(text, part)

    def casefold(self, text: Any) -> Any:
        return fn.lower(NodeList((text, SQL('COLLATE "default"'))))  # Under "C" it would know ASCII only.

    def matches(self, text: Any, pattern: str) -> Any:
        """PostgreSQL writes the edge of a word otherwise."""
        pattern = re.sub(
            r"\\.", lambda escape: {r"\b": r"\y", r"\B": r"\Y"}.get(escape[0], escape[0]), with_escapes(pattern)
        )
        return peewee.Expression(NodeList((text, SQL('COLLATE "default"')), parens=True), "~*", parameter(pattern))

    def json_text(self, document: Any, name: str) -> Any:
        return peewee.Expression(document.cast("json"), "->>", parameter(name).cast("TEXT"))

    def by_code_point(self, text: Any) -> Any:
        return peewee.NodeList((text, peewee.SQL('COLLATE "C"')), parens=True)

    # The index of words

    def index_words(self, pages: Sequence[tuple[int, str, str]]) -> None:
        def distinct(words: str) -> str:
            joined = " ".join({word[:_LONGEST_WORD] for word in words.split()})
            return joined if len(joined.encode()) + 4 * joined.count(" ") < _MOST_WORD_BYTES else _ANY_WORD

        vector = "array_to_tsvector(string_to_array(?, ' '))"
        rows = [(id_, distinct(title), distinct(f"{title} {text}")) for id_, title, text in pages]
        self.execute_many(f"INSERT INTO words VALUES (?, {vector}, {vector})", rows)

    def clear_words(self) -> None:
        self.execute(Sql("DELETE FROM words"))

    def pages_with_words(self, words: Sequence[str], *, in_title: bool, open_ended: bool) -> set[int]:
        """The order of the words is left to the text to confirm."""
        every_word = " & ".join(f"'{word[:_LONGEST_WORD]}'" for word in words)
        query = f"{every_word}{':*' if open_ended else ''} | '{_ANY_WORD}'"
        column = "title" if in_title else "text"
        return set(self.column(Sql(f"SELECT id FROM words WHERE {column} @@ %s::tsquery", [query])))

    # Workers

    def session(self) -> object:
        with self._store_errors():
            return self.peewee.connection()

    def lock_worker(self, worker_id: int) -> None:
        self.rows(Sql("SELECT pg_advisory_lock(%s::integer, %s::integer)", [self._lock_key, worker_id]))

    def unlock_worker(self, worker_id: int) -> None:
        self.rows(Sql("SELECT pg_advisory_unlock(%s::integer, %s::integer)", [self._lock_key, worker_id]))

    def live_workers(self) -> set[int]:
        return set(self.column(Sql(f"SELECT objid::bigint {_LOCKS} AND objid != 0", [self._lock_key])))

    def cut_off(self, worker_id: int) -> None:
        self._terminate(f"objid::bigint = {worker_id:d}")

    def _terminate(self, lock: str) -> None:
        self.rows(Sql(f"SELECT pg_terminate_backend(pid) {_LOCKS} AND {lock}", [self._lock_key]))

import compileall
import os
import socket
import uuid

import hypothesis
import pytest

import pickytui
from pickytui.content.pool import ParserPool
from pickytui.engine.run.process import Helpers
from pickytui.util.processes import keep_what_is_loaded
from tests.support.postgres import Postgres
from tests.support.running import DB, Picky
from tests.support.web import Web

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


def pytest_configure(config):
    """Hundreds of processes will import the package, and where writing bytecode is off each would compile it."""
    compileall.compile_dir(pickytui.__path__[0], quiet=2)
    os.environ["XDG_CACHE_HOME"] = str(config.rootpath / ".pytest_cache" / "programs")


@pytest.fixture
def web():
    web = Web()
    yield web
    web.close()


def pytest_generate_tests(metafunc):
    """A test of the engine or of results runs on both stores, and so does any other with the mark `contract`.

    Without that mark, its run on PostgreSQL is a `twin`, which only `pytest -m twin` selects.
    """
    test, names = metafunc.definition, metafunc.fixturenames
    by_folder = test.path.parent.name in ("engine", "results") and "postgres" not in names
    wanted = test.get_closest_marker("contract") or (by_folder and not test.get_closest_marker("one_store"))
    if wanted and "store" in names:
        marks = () if test.get_closest_marker("contract") else pytest.mark.twin
        metafunc.parametrize("store", ["sqlite", pytest.param("postgres", marks=marks)])


def pytest_collection_finish():
    """By now all is imported, and the collector would walk through it again and again."""
    keep_what_is_loaded()


def pytest_collection_modifyitems(items):
    """The longest tests mostly wait, so they start first. Of a test's cases only one runs on PostgreSQL too."""
    on_postgres = [
        item for item in items if hasattr(item, "callspec") and item.callspec.params.get("store") == "postgres"
    ]
    if os.environ.get("PICKYTUI_TEST_STORE") != "postgres":
        repeats = set(on_postgres) - set({item.function: item for item in on_postgres}.values())
        items[:] = [item for item in items if item not in repeats]
    items.sort(key=lambda item: not any(word in item.nodeid for word in ("test_workers", "kill")))


@pytest.fixture
def store():
    """For the other tests. PICKYTUI_TEST_STORE=postgres runs them there instead."""
    return os.environ.get("PICKYTUI_TEST_STORE", "sqlite")


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.close()


@pytest.fixture
def postgres_url(postgres):
    return postgres.url(f"crawl_{uuid.uuid4().hex}")


class KeptParserPool(ParserPool):
    """Starting a parser costs more than most tests' crawls, so idle ones are passed on to the next pool."""

    kept = ()

    def __init__(self, **_options):
        started, KeptParserPool.kept = KeptParserPool.kept, ()
        super().__init__([parser for parser in started if parser.child.process.poll() is None])

    def close(self):
        idle = [parser for parser in self._all if not (parser.jobs or parser.ended)]
        KeptParserPool.kept = KeptParserPool.kept or idle[:2]
        for parser in set(self._all) - set(KeptParserPool.kept):
            parser.end()


@pytest.fixture
def picky(request, store, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pickytui.cli.crawl.take_over_process", lambda **_: Helpers(KeptParserPool()))
    monkeypatch.setattr("pickytui.engine.engine.ParserPool", KeptParserPool)
    monkeypatch.setattr("pickytui.results.parser_client.ParserPool", KeptParserPool)
    monkeypatch.setenv("PICKYTUI_DEBUG", "1")
    monkeypatch.delenv("CRAWLER_CONFIG", raising=False)
    picky = Picky(capfd, request.getfixturevalue("postgres_url") if store == "postgres" else DB)
    yield picky
    picky.close()


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """No test meets the key, the preferences or the proxies of whoever runs it."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name in ("PICKYTUI_KEY", "PICKYTUI_RUN_KEY", "no_proxy"):  # Set first, so that what a test leaves is undone.
        monkeypatch.setenv(name, "")


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    """The names that this process can resolve. No test asks a real name server."""
    names, real = {"localhost": "127.0.0.1", "127.0.0.1": "127.0.0.1", "::1": "::1"}, socket.getaddrinfo

    def look_up(host, *arguments, **options):
        if host not in names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return real(names[host], *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return names

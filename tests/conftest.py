import compileall
import socket

import pytest

import pickytui
from tests.support.running import Picky
from tests.support.web import Web


def pytest_configure():
    """Hundreds of processes will import the package, and where writing bytecode is off each would compile it."""
    compileall.compile_dir(pickytui.__path__[0], quiet=2)


@pytest.fixture
def web():
    web = Web()
    yield web
    web.close()


@pytest.fixture
def picky(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PICKYTUI_DEBUG", "1")
    monkeypatch.delenv("CRAWLER_CONFIG", raising=False)
    picky = Picky(capfd)
    yield picky
    picky.close()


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

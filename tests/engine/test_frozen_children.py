"""A child process that stops answering is replaced, and nothing keeps the program from ending."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support.programs import program
from tests.support.running import wait_for
from tests.support.web import branching, html, words

pytestmark = pytest.mark.one_store
#: The command line with a supervisor whose clock runs fast, so that a test need not wait out the deadlines.
HASTY = """import sys, time, types
from pickytui.util import children
children.time = types.SimpleNamespace(sleep=lambda seconds: time.sleep(seconds / 2.5))
from pickytui.cli.main import main
sys.exit(main())"""


@pytest.fixture
def start(picky):
    started = []

    def start(*arguments):
        command = [sys.executable, "-c", HASTY, *map(str, arguments), "--db", picky.db]
        started.append(psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        with suppress(psutil.NoSuchProcess):
            for one in (*process.children(recursive=True), process):
                one.kill()
        process.communicate()


def named(process, word):
    with suppress(psutil.Error):
        return [one for one in process.children(recursive=True) if word in " ".join(one.cmdline())]


def signal_all(process, word, number=signal.SIGSTOP):
    for one in (found := wait_for(lambda: named(process, word))):
        with suppress(psutil.NoSuchProcess):
            one.send_signal(number)
    return found


def are_gone(processes):
    with suppress(psutil.NoSuchProcess):
        return not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in processes)


@pytest.mark.parametrize("child", ["content.worker", "writer_process"])
def test_a_frozen_child_is_killed_and_the_crawl_goes_on(picky, web, start, child):
    site = web.site(branching(40))
    crawl = start("crawl", site.url, "--delay", 0.03, "--scope", "all")
    wait_for(lambda: len(site.log) > 3)
    if not named(crawl, child):
        pytest.skip("on one core, commits have no process of their own")
    frozen = signal_all(crawl, child)
    assert crawl.wait(90) == 0
    assert picky.status()["fetched"] == 40 and wait_for(lambda: are_gone(frozen))


def test_a_frozen_parser_is_killed_and_the_export_goes_on(picky, web, start):
    picky.crawl(web.site(branching(5)).url)
    export = start("export", "--content", "-o", "pages.jsonl")
    signal_all(export, "content.worker")
    assert export.wait(90) == 0
    assert Path("pages.jsonl").read_text() == picky("export", "--content").out


@pytest.mark.parametrize(
    ("child", "number"),
    [("run-driver", signal.SIGKILL), ("run-driver", signal.SIGSTOP), ("--headless", signal.SIGSTOP)],
)
def test_a_killed_or_frozen_browser_is_started_again(picky, web, start, child, number):
    program("chromium")
    pages = {
        f"/{n}": html(f"/{min(n + 1, 2)}", head=f"<script>document.title = '{words(n, 1)}'</script>") for n in range(3)
    }
    site = web.site(pages)
    crawl = start("crawl", site / "0", "--delay", 0.3, "--render", "always")
    wait_for(lambda: "/1" in site.asked())
    frozen = signal_all(crawl, child, number)
    assert crawl.wait(120) == 0
    assert [row["title"] for row in picky.rows(site).values()] == [words(n, 1) for n in range(3)]
    assert wait_for(lambda: are_gone(frozen))


def test_a_second_interrupt_ends_a_crawl_whatever_it_waits_for(picky, web):
    Path("hooks.py").write_text("import time\ndef visit(page):\n    open('in', 'w').close()\n    time.sleep(600)\n")
    site = web.site(branching(40))
    crawl = picky.start(site.url, "--scope", "all", "--hooks", "hooks.py")
    wait_for(Path("in").exists)
    frozen = signal_all(psutil.Process(crawl.pid), "pickytui")
    wait_for(lambda: crawl.send_signal(signal.SIGINT) or crawl.poll() is not None)
    assert crawl.returncode in (130, -signal.SIGINT) and wait_for(lambda: are_gone(frozen))


def test_a_dashboard_ends_when_its_terminal_closes_without_a_signal(picky, web):
    picky.crawl(web.site(branching(2)).url)
    ours, theirs = pty.openpty()
    dashboard = picky.spawn(picky.db, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True)
    os.close(theirs)
    wait_for(lambda: b"\x1b[" in os.read(ours, 4096))
    os.close(ours)
    assert wait_for(lambda: dashboard.poll() is not None)

"""The sites that are crawled, and nginx to serve them on loopback."""

import random
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from tests.support.running import is_listening, unused_port, wait_for

PYTHON_MANUAL = Path("/usr/share/doc/python3.11/html")
POSTGRES_MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
#: Generated sites and crawls take minutes to make, so they are kept here between runs.
CACHE = Path(tempfile.gettempdir()) / "pickytui-benchmarks"

_NGINX = """
{modules} daemon off; master_process off; pid {folder}/pid; error_log {folder}/errors; worker_rlimit_nofile 20000;
events {{ worker_connections 8192; }}
http {{
    types {{ text/html html; text/css css; text/plain txt py; text/javascript js; image/png png; image/svg+xml svg; }}
    default_type application/octet-stream;
    log_format brief '$msec $request_time $host $status $request_uri';
    access_log {folder}/log brief;
    sendfile on; tcp_nopush on; keepalive_requests 1000000;
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    server {{ listen 127.0.0.1:{port} backlog=4096; root {root}; {rules} }}
}}"""


class Served(NamedTuple):
    at: float  # When it ended.
    seconds: float
    host: str
    status: int
    path: str


class Nginx(NamedTuple):
    port: int
    log_path: Path

    def take_log(self):
        """What was served since the last call."""
        lines = self.log_path.read_text().splitlines()
        self.log_path.write_text("")
        return [Served(float(f[0]), float(f[1]), f[2], int(f[3]), f[4]) for f in map(str.split, lines) if len(f) == 5]


@contextmanager
def nginx(root, port=None, latency=0):
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not program or not root.is_dir():
        raise SystemExit("this needs Debian's nginx-light, python3.11-doc and postgresql-doc-15")
    port = port or unused_port()
    modules = "load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;" if latency else ""
    rules = f"location / {{ echo_sleep {latency}; echo_exec @file; }} location @file {{ }}" if latency else ""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "conf").write_text(
            _NGINX.format(folder=folder, port=port, root=root, rules=rules, modules=modules)
        )
        with subprocess.Popen([program, "-e", f"{folder}/errors", "-c", f"{folder}/conf"]) as process:
            try:
                wait_for(lambda: is_listening(port))
                yield Nginx(port, Path(folder, "log"))
            finally:
                process.terminate()


def seed_list(folder, port, count):
    """A file that names so many hosts, all of them this server."""
    (folder / "seeds.txt").write_text("".join(f"http://h{n}.localhost:{port}/0.html\n" for n in range(count)))
    return folder / "seeds.txt"


def rate_of(log, after=0):
    """Pages a second, once the crawl has run for so long."""
    times = [line.at for line in log if line.status == 200 and line.at > log[0].at + after]
    return len(times) / (times[-1] - times[0])


def smallest_gap(log):
    """The shortest time from a host's answer to its next request. nginx keeps time to the millisecond."""
    ends, gaps = {}, []
    for line in log:
        if line.host in ends:
            gaps.append(line.at - line.seconds - ends[line.host])
        ends[line.host] = line.at
    return min(gaps)


class Prose:
    """Made-up words, as unevenly common as real ones."""

    def __init__(self, size=30_000):
        chance = random.Random(0)
        syllables = [a + b for a in "bcdfghklmnprstvw" for b in ("a", "e", "i", "o", "u", "an", "er")]
        self.words = ["".join(chance.choices(syllables, k=1 + min(n // 40, chance.randint(1, 3)))) for n in range(size)]
        self._weights = list(accumulate(1 / rank for rank in range(1, size + 1)))

    def __call__(self, chance, count):
        return " ".join(chance.choices(self.words, cum_weights=self._weights, k=count))


def generated_site(size=10_000, *, small=False):
    """Pages of about 25 KB with 50 links each, or small ones of 2 KB with 5, all reachable from /0.html."""
    root = CACHE / f"{'small' if small else 'site'}-{size}"
    children, others, paragraphs = (2, 3, 3) if small else (10, 40, 42)
    if not (root / f"{size - 1}.html").exists():
        root.mkdir(parents=True, exist_ok=True)
        prose = Prose()
        for number in range(size):
            chance = random.Random(number)
            targets = [(children * number + n + 1) % size for n in range(children)] + chance.sample(range(size), others)
            links = "".join(f'<li><a href="/{target}.html">{prose(chance, 2)}</a></li>\n' for target in targets)
            text = "".join(
                f'<p class="text">{prose(chance, 80)} <em>{prose(chance, 3)}</em>.</p>\n' for _ in range(paragraphs)
            )
            (root / f"{number}.html").write_text(
                f'<!doctype html><html><head><meta charset="utf-8"><title>{prose(chance, 5)}</title></head>'
                f"<body><nav><ul>{links}</ul></nav><main>{text}</main></body></html>"
            )
    return root

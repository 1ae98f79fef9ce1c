"""Serving the demo's sites from one port of 127.0.0.1, and setting up a crawl of them."""

import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

from pickytui.config.environment_proxies import exempt
from pickytui.demo.sites import Web
from pickytui.store.crawl import Crawl


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.web = Web()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: _Server

    def handle(self) -> None:
        with suppress(OSError):
            super().handle()

    def do_GET(self) -> None:
        reply = self.server.web.answer(self.headers.get("Host", "").partition(":")[0], self.path)
        body = reply.body.encode()
        time.sleep(random.uniform(0.02, 0.2))  # As a real network would.
        self.send_response(reply.status)
        for name, value in (("Content-Type", reply.media_type), ("Content-Length", str(len(body))), *reply.headers):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, format: str, *args: object) -> None:
        """The terminal belongs to the dashboard."""


@contextmanager
def demo_crawl(folder: Path) -> Iterator[Crawl]:
    """A crawl that is ready to run, for as long as its web is being served."""
    with _Server() as server, Crawl(folder / "demo.sqlite", create=True) as crawl:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            exempt("localhost")
            crawl.set(delay=0.25, every="3m")
            crawl.add(*(f"http://{host}:{server.server_address[1]}/" for host in server.web.sites))
            yield crawl
        finally:
            server.shutdown()

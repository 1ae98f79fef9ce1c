"""The requests of one page in the browser: which are answered, and which of them the page is still waiting for."""

import asyncio
import re
import time
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from pickytui.config.settings import Settings
from pickytui.engine.browser.resources import Answer, Need, Resources
from pickytui.engine.frontier.queues import Lease
from pickytui.engine.http.client import Request
from pickytui.model.compression import unpack
from pickytui.model.media import binary_suffix
from pickytui.model.reasons import Cause, Reason, status_cause
from pickytui.model.urls import WEB, resolve, split, url_key
from pickytui.model.values import Job
from pickytui.rules.patterns import matches_any
from pickytui.rules.rendering import DATA, FILES, FOR_PICTURES, NEEDED, only_reads
from pickytui.rules.unfinished import may_bring_content
from pickytui.util.text import printable

#: Sends a command of the DevTools protocol to the browser. It gives None for a failure.
Send = Callable[[str, dict[str, Any]], Awaitable[object]]
Event = dict[str, Any]  # A Fetch.requestPaused.

_MOST_REQUESTS = 500
_MOST_FILES = 2000
_LARGEST_RESOURCE = 16 << 20
_MOST_NOTES = 30
_MOST_RELOADS = 2
_SAME_BEFORE_A_POLL = 3  # Several parts of a page may well ask for the same thing.
_ALIKE_BEFORE_A_POLL = 8  # That came after a pause, or whose answers said nothing new.
_PAUSE = 0.2
_SLOW = 5.0
_OURS_TO_SET = re.compile("user-agent|accept-encoding|host|connection|content-length|range|if-.*|sec-.*|proxy-.*", re.I)
_NOT_FOR_THE_BROWSER = re.compile(
    "content-(?:encoding|length|disposition)|transfer-encoding|connection|refresh|link|alt-svc|nel|report-to"
    "|strict-transport-security|clear-site-data|cross-origin-opener-policy|speculation-rules",
    re.I,
)
_NOT_FOR_NOW = re.compile(r"text/event-stream|signed-exchange|purpose': 'prefetch", re.I)  # Streams and prefetches.
#: A time or a random number, which gets a request past caches.
_NONCE = re.compile(r"(?<=[=?])(?:1\d{12}|0\.\d+)(?=&|$)")
_SCRIPT = re.compile(r"\.m?js(?:\?|$)")
_PREFLIGHT_ANSWER = {"Origin": "Allow-Origin", "Access-Control-Request-Headers": "Allow-Headers"}


class Opened(NamedTuple):
    """The page that the tab is to show."""

    lease: Lease
    job: Job
    answer: Answer
    cookies: list[str]  # Those of the crawl that its scripts may see.


def refusal(event: Event) -> tuple[str, dict[str, Any]]:
    return "Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"}


class Traffic:
    """A request that repeats an earlier one is a poll. It is held back, unless the page turns out to need it."""

    def __init__(self, opened: Opened, settings: Settings, resources: Resources, send: Send) -> None:
        self._opened, self._settings, self._resources, self._send = opened, settings, resources, send
        self._kinds = (*NEEDED, *(FOR_PICTURES if settings.screenshots else ()))
        self._tasks: set[asyncio.Task[Any]] = set()
        self._pending: dict[str, Need | None] = {}  # By the browser's id.
        self._deferred: list[tuple[Event, bool]] = []  # Each with whether it is an exact repeat.
        self._asked, self._answered = Counter[str](), Counter[str]()  # By URL, and by its shape.
        self._said: set[int] = set()  # The answers so far, hashed.
        self._answered_at = time.monotonic()
        self._loads, self._is_clicked = 0, False
        self.changed = asyncio.Event()
        self.count = 0  # Of the requests that were taken up.
        self.script_bytes = 0  # Given since the page was last found calm.
        self.redirect: str | None = None
        self.refused: dict[str, str] = {}
        self._lost: dict[str, str] = {}  # By URL.
        self.loaded: dict[str, None] = {}  # The files that it asked for, in order, whether or not it got them.
        self.failure: BaseException | None = None  # Of ours, such as a full disk.

    # How the page stands

    @property
    def pending(self) -> int:
        return len(self._pending)

    @property
    def lost(self) -> str:
        """The first request for content that got no answer, with the cause."""
        return next(iter(self._lost.values()), "")

    @property
    def deferred(self) -> int:
        return len(self._deferred)

    def _on_the_wire(self) -> list[Lease]:
        return [need.lease for need in self._pending.values() if need and need.lease and need.lease.sending]

    def awaits_turn(self) -> bool:
        return sum(need is not None for need in self._pending.values()) > len(self._on_the_wire())

    def only_slow_ones_are_left(self) -> bool:
        """As with a long poll, which the server answers only when it has news."""
        return sum(time.time() > lease.started + _SLOW for lease in self._on_the_wire()) == len(self._pending) > 0

    def release(self, *, also_repeats: bool) -> bool:
        """Let polls go out. Returns whether there were any."""
        released = [(event, is_repeat) for event, is_repeat in self._deferred if also_repeats or not is_repeat]
        self._deferred = [one for one in self._deferred if one not in released]
        for event, _ in released:
            self._take_up(event, may_reuse=False)
        return bool(released)

    def begin_click(self) -> None:
        """What a click asks for is no poll, and a link that is clicked leads nowhere."""
        self._asked.clear()
        self._answered.clear()
        self._is_clicked = True

    async def close(self) -> None:
        for event, is_repeat in self._deferred:
            if not is_repeat:
                self._note(event["request"]["url"], "it was taken for a poll; try --wait-for")
        for need in self._pending.values():
            if need and need.lease and time.time() > need.lease.started + _SLOW and need.lease.sending:
                self._note(need.request.url, str(self._resources.give_up(need)))
        left = [*self._pending, *(event["requestId"] for event, _ in self._deferred)]
        tasks = list(self._tasks)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.gather(*(self._send(*refusal({"requestId": id_})) for id_ in left))

    # Deciding

    def handle(self, event: Event) -> None:
        request, kind = event["request"], event["resourceType"]
        url, method = request["url"], request["method"]
        if kind == "Other" and _SCRIPT.search(url):  # A worker's.
            kind = "Script"
        is_prefetch = bool(_NOT_FOR_NOW.search(str(request["headers"])))
        if (
            kind in FILES
            and method == "GET"
            and url.startswith(WEB)
            and not is_prefetch
            and len(self.loaded) < _MOST_FILES
        ):
            self.loaded[url] = None
        if kind == "Document":
            self._navigate(event)
        elif method == "OPTIONS" and "Access-Control-Request-Method" in request["headers"]:
            self._start(self._allow_preflight(event))
        elif kind not in self._kinds or not url.startswith(WEB) or is_prefetch:
            self._start(self._send(*refusal(event)))
        elif not (only_reads(method, request.get("postData")) or self._is_allowed(event)):
            remedy = "; if it only reads, match it with --allow-action REGEX" * (method == "POST")
            self._refuse(event, f"a {method[:20]} might change the site{remedy}")
        elif self.count + len(self._deferred) >= _MOST_REQUESTS:
            self._refuse(event, f"the page has made {_MOST_REQUESTS} requests")
        else:
            exact = f"{_NONCE.sub('', url)} {request.get('postData')}"
            self._asked[exact] += kind in DATA
            is_repeat = self._asked[exact] > _SAME_BEFORE_A_POLL
            if is_repeat or (kind in DATA and self._answered[_shape(url)] >= _ALIKE_BEFORE_A_POLL):
                self._deferred.append((event, is_repeat))
                self.changed.set()
            else:
                self._take_up(event, may_reuse=not (self._is_clicked and kind in DATA))

    def _navigate(self, event: Event) -> None:
        """The page's own document is at hand. Any other is a script's redirect, and 204 keeps the tab in place."""
        request, (_, job, answer, cookies) = event["request"], self._opened
        url = resolve(request["url"]) or ""
        is_own = not self._loads or url_key(url) == url_key(job.url.partition("#")[0])
        is_get = request["method"] == "GET" and not self._is_clicked
        if is_own and is_get and self._loads <= _MOST_RELOADS:
            self._loads += 1
            self._start(self._fulfil(event, answer, [("Set-Cookie", f"{pair}; Path=/") for pair in cookies]))
            return
        if not is_own and is_get and url.startswith(WEB) and not binary_suffix(split(url)[1]):
            self.redirect = self.redirect or url + request.get("urlFragment", "")
            self.changed.set()
        self._start(self._send("Fetch.fulfillRequest", {"requestId": event["requestId"], "responseCode": 204}))

    def _is_allowed(self, event: Event) -> bool:
        patterns = tuple(one for one in self._settings.allow_action if one not in self._settings.only_get)
        return event["request"]["method"] == "POST" and matches_any(patterns, event["request"]["url"])

    def _note_loss(self, event: Event, why: str) -> None:
        url, method, sent = (event["request"].get(name, "") for name in ("url", "method", "postData"))
        is_for_data = event["resourceType"] in DATA and method in ("GET", "POST")
        if is_for_data and may_bring_content(url, self._opened.job.url, sent if method == "POST" else None):
            self._lost[url] = f"{printable(url, 200)}: {printable(why, 200)}"

    def _refuse(self, event: Event, why: str) -> None:
        self._note(event["request"]["url"], why)
        self._note_loss(event, why)
        self._start(self._send(*refusal(event)))

    def _note(self, url: str, why: str) -> None:
        if len(self.refused) < _MOST_NOTES:
            self.refused.setdefault(printable(url, 500), printable(why, 300))

    # Answering

    def _start(self, work: Awaitable[object]) -> None:
        def end(task: asyncio.Task[Any]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and task.exception():
                self.failure = task.exception()
            self.changed.set()

        self._tasks.add(task := asyncio.ensure_future(work))
        task.add_done_callback(end)

    def _take_up(self, event: Event, *, may_reuse: bool) -> None:
        asked, (lease, job, page, _) = event["request"], self._opened
        headers = {name.title(): value for name, value in asked["headers"].items() if not _OURS_TO_SET.fullmatch(name)}
        sent = b"".join(b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ()))
        form = sent or asked.get("postData", "").encode(errors="replace") if asked["method"] == "POST" else None
        request = Request(
            resolve(asked["url"]) or asked["url"],
            self._settings.max_size or _LARGEST_RESOURCE,
            asked["method"],
            trusted=page.response.private,
            form=form,
            headers=headers,
            reads_any_body=True,
        )
        self.count += 1
        need = self._pending[event["requestId"]] = Need(lease, job, request, event["resourceType"] in DATA, may_reuse)
        need.may_act = not only_reads(asked["method"], asked.get("postData"))
        self._start(self._answer(event, need))

    async def _answer(self, event: Event, need: Need) -> None:
        follows_pause = len(self._pending) == 1 and time.monotonic() > self._answered_at + _PAUSE
        answer = await self._resources.get(need)
        self._pending[event["requestId"]] = None
        if isinstance(answer, Cause):
            self._note(need.request.url, str(answer))
            if answer.reason is not Reason.EXCLUDED:  # The user has said that it is not wanted.
                self._note_loss(event, str(answer))
            await self._send(*refusal(event))
        else:
            if (status := answer.response.status or 0) >= 400:
                self._note(need.request.url, str(status_cause(status)))
            elif need.request.method == "GET" and self._lost.pop(event["request"]["url"], ""):  # A second try worked.
                self.refused.pop(need.request.url, None)
            if status >= 500 or status == 429:  # A 401 or a 404 is an answer that pages reckon with.
                self._note_loss(event, str(status_cause(status)))
            await self._fulfil(event, answer, [])
        said = hash(answer if isinstance(answer, Cause) else answer.packed)
        self._answered[_shape(need.request.url)] += follows_pause or said in self._said
        self._said.add(said)
        self._answered_at = time.monotonic()
        del self._pending[event["requestId"]]

    async def _fulfil(self, event: Event, answer: Answer, first_headers: list[tuple[str, str]]) -> None:
        response, body = answer.response, unpack(answer.packed)
        sent = [
            (name, value)
            for name, value in (response.all_headers or {}).items()
            if not _NOT_FOR_THE_BROWSER.fullmatch(name)
        ]
        if not any(name.lower() == "content-type" for name, _ in sent) and response.media_type:
            sent.append(("Content-Type", response.media_type))
        if event["resourceType"] == "Script":
            self.script_bytes += len(body)
        await self._reply(event, response.status or 200, [*first_headers, *sent], body)

    async def _allow_preflight(self, event: Event) -> None:
        """The browser still heeds what the real answer allows."""
        asked = {name.title(): value for name, value in event["request"]["headers"].items()}
        headers = [(f"Access-Control-{name}", asked.get(given, "*")) for given, name in _PREFLIGHT_ANSWER.items()]
        await self._reply(event, 204, [*headers, ("Access-Control-Allow-Credentials", "true")], b"")

    async def _reply(self, event: Event, status: int, headers: list[tuple[str, str]], body: bytes) -> None:
        lines = "\0".join(f"{name}: {value}" for name, value in headers if "\0" not in value)
        reply = {
            "requestId": event["requestId"],
            "responseCode": status,
            "responsePhrase": "OK",  # Without one, a status that the browser does not know is refused.
            "binaryResponseHeaders": b64encode(lines.encode(errors="surrogateescape")).decode(),
            "body": b64encode(body).decode(),
        }
        if await self._send("Fetch.fulfillRequest", reply) is None:
            await self._send(*refusal(event))


def _shape(url: str) -> str:
    return re.sub(r"=[^&]*|\d+", "", url)

"""The pool of parser processes. It grows while one is stuck, so a hard page delays no other."""

import asyncio
import pickle
import signal
import socket
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from enum import Enum
from itertools import islice
from typing import Any

from pickytui.content.document import Question, Source
from pickytui.content.worker import REPLY, REQUEST, effort_for
from pickytui.errors import PickyError
from pickytui.model.body import Body
from pickytui.model.reasons import Cause, Reason
from pickytui.model.values import ParsedPage
from pickytui.util.children import Child
from pickytui.util.processes import usable_cores

MOST_PARSERS = 8
_LARGE = 1 << 20  # Such bodies are parsed one at a time, which bounds the memory of the whole pool.
_HUGE = 3 << 20
_IDLE_AFTER = 1.0
_LIGHT = 384 << 10  # HTML up to this size may queue inside a parser, which then never waits for the engine.
_DEPTH = 32
_GATHERED_FROM, _PAUSE_A_JOB = 6, 0.0004
_STUCK_AFTER = 0.4
_SPARES = 4
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)  # A page brings on none of these.
_MOST_KILLS = 5
_SECONDS = 8  # By the clock, for a first try. Each MiB adds one.


class _Lost(Enum):
    DIED = "the parser died on this body"
    BEHIND = "this body was behind one that is stuck or fatal"


_Outcome = Any  # An answer, a `Cause`, or `_Lost`.


class _Parser:
    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            with suppress(OSError):
                theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2 << 20)
            self.child = Child("pickytui.content.worker", theirs, is_quiet=True)  # It ends when our end closes.
        self._socket.setblocking(False)
        with suppress(OSError):
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2 << 20)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._unsent, self._received = deque[memoryview](), bytearray()
        self._pieces: Iterator[bytes] = iter(())  # The rest of a large body.
        self.jobs: deque[asyncio.Future[_Outcome]] = deque()
        self.warm = self.shared = self.ended = self.is_swollen = False
        self.progress_at = 0.0
        self._deadlines = deque[float]()  # The seconds that each job may take, once it is the first.

    def give(self, request: Source | Question, body: Body, seconds: float) -> asyncio.Future[_Outcome]:
        if self._loop is not asyncio.get_running_loop():
            self._loop = asyncio.get_running_loop()
            self._loop.add_reader(self._socket, self._receive)
        assert self._loop is not None
        if not self.jobs:
            self.progress_at = time.monotonic()
            self.child.expect(seconds)
        self._deadlines.append(seconds)
        self.jobs.append(self._loop.create_future())
        packed = pickle.dumps(request if isinstance(request, Question) else tuple(request))
        self._pieces = body.chunks(_LARGE) if body.size > _LARGE else iter([body.read()])  # It has a parser to itself.
        self._unsent += [memoryview(REQUEST.pack(len(packed), body.size) + packed), memoryview(next(self._pieces, b""))]
        if len(self._unsent) == 2:
            self._loop.call_soon(self._send, False)  # Together with any others that arrive in this pass of the loop.
        return self.jobs[-1]

    def _send(self, waited: bool = True) -> None:
        assert self._loop is not None
        if self.ended:
            return
        try:
            sent = self._socket.sendmsg(self._unsent)
        except OSError as error:  # If it has died, `_receive` hears of that.
            sent = 0 if isinstance(error, BlockingIOError) else sum(map(len, self._unsent))
        while self._unsent and sent >= len(self._unsent[0]):
            sent -= len(self._unsent.popleft())
        if self._unsent:
            self._unsent[0] = self._unsent[0][sent:]
        else:
            try:
                self._unsent += map(memoryview, islice(self._pieces, 1))
            except (OSError, ValueError):  # Whoever asked has given up, and closed the body.
                self.end()
                return
        if self._unsent and not waited:
            self._loop.add_writer(self._socket, self._send)
        elif waited and not self._unsent:
            self._loop.remove_writer(self._socket)

    def _receive(self) -> None:
        try:
            data = self._socket.recv(1 << 20)
        except OSError as error:
            if isinstance(error, BlockingIOError):
                return
            data = b""
        if not data:
            self.end(_Lost.DIED)
        received = self._received
        received += data
        while len(received) >= REPLY.size and len(received) >= (end := REPLY.size + REPLY.unpack_from(received)[0]):
            self.warm, self.progress_at = True, time.monotonic()
            _resolve(self.jobs.popleft(), pickle.loads(received[REPLY.size : end]))
            del received[:end]
            self._deadlines.popleft()
            self.child.expect(self._deadlines[0] if self._deadlines else None)
        if self._loop and len(self.jobs) >= _GATHERED_FROM and not self.ended:
            # Pages cost the engine far less in waves than one by one. This parser has work for longer than the pause.
            self._loop.remove_reader(self._socket)
            self._loop.call_later(_PAUSE_A_JOB * len(self.jobs), self._listen)

    def _listen(self) -> None:
        if self._loop and not self.ended:
            self._loop.add_reader(self._socket, self._receive)

    def return_queued_jobs(self) -> None:
        self.shared = False
        for job in list(self.jobs)[1:]:
            _resolve(job, _Lost.BEHIND)

    def end(self, first: _Lost = _Lost.BEHIND) -> None:
        if not self.ended:
            self.ended = True
            if self._loop and not self._loop.is_closed():
                self._loop.remove_reader(self._socket)
                self._loop.remove_writer(self._socket)
            self._socket.close()
            self.child.end(at_once=True)
            self.return_queued_jobs()
            for job in self.jobs:
                _resolve(job, first)


def _resolve(job: asyncio.Future[_Outcome], outcome: _Outcome) -> None:
    if not job.done():
        job.set_result(outcome)


class ParserPool:
    """The first parser starts at once, and needs no loop for that. So does a second, with `expect_many_pages`."""

    def __init__(
        self, started: Sequence[_Parser] = (), *, expect_many_pages: bool = False, most: int = MOST_PARSERS
    ) -> None:
        self._usual = min(usable_cores(), most)
        self._all = list(started) or [_Parser() for _ in range(min(2 if expect_many_pages else 1, self._usual))]
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._one_large = asyncio.Lock()

    @property
    def are_busy(self) -> bool:
        return any(parser.jobs for parser in self._all)

    async def parse(self, source: Source, body: Body) -> ParsedPage | Cause:
        """What the body says, or why it cannot be read."""
        async with self._one_large if body.size > _LARGE else nullcontext():
            outcome: ParsedPage | Cause = await self._parse(source, body)
            if isinstance(outcome, Cause) and "html" in source.media_type:
                outcome = await self._parse(source._replace(flat=True), body)
        return outcome

    async def ask(self, question: Question, body: Body) -> Any:
        """The answer, or the `Cause` why there is none."""
        async with self._one_large if body.size > _LARGE else nullcontext():
            return await self._parse(question, body)

    async def _parse(self, request: Source | Question, body: Body) -> Any:
        source = request.source if isinstance(request, Question) else request
        light = body.size <= _LIGHT and source.media_type == "text/html"
        kills, effort = 0, effort_for(source.media_type)
        while True:
            while (parser := self._choose(light)) is None:
                self._waiting.append(asyncio.get_running_loop().create_future())
                await self._waiting[-1]
            parser.shared = light
            # A parser limits its own processor time. On a busy machine that takes longer, so each try gets more.
            outcome = await parser.give(request, body, (_SECONDS * effort + (body.size >> 20)) * 2**kills)
            parser.is_swollen |= body.size > _LARGE
            if isinstance(outcome, Cause) or (body.size > _HUGE and not parser.jobs):
                parser.end()  # That gives its memory back.
            if parser.child.was_overdue:  # What has frozen one may have frozen those that are idle.
                for idle in (other for other in self._all if not other.jobs):
                    idle.end()
            self._wake()
            was_killed = outcome is _Lost.DIED and -parser.child.process.returncode in _FROM_OUTSIDE
            kills += was_killed
            if outcome is not _Lost.BEHIND and not (was_killed and kills < _MOST_KILLS):
                break
        if was_killed:
            fate = "stopped answering" if parser.child.was_overdue else "was killed, perhaps for want of memory,"
            return Cause(Reason.UNREADABLE, f"its parser {fate} again and again")
        if outcome is _Lost.DIED and parser.child.process.returncode > 0 and not parser.warm:
            raise PickyError("the process that parses pages could not start; reinstall pickytui")
        return Cause(Reason.UNREADABLE, "it takes too much time or memory") if isinstance(outcome, _Lost) else outcome

    def _choose(self, light: bool) -> _Parser | None:
        self._all = [parser for parser in self._all if not parser.ended]
        able = [r for r in self._all if not r.jobs or (light and r.shared and len(r.jobs) < _DEPTH)]
        best = min(able, key=lambda parser: len(parser.jobs) + (0 if parser.warm else _DEPTH // 2), default=None)
        behind = best is None or len(best.jobs) >= _DEPTH // 4
        if behind and len(self._all) < self._usual and all(parser.warm for parser in self._all):
            self._all.append(_Parser())
            return best or self._all[-1]
        return best

    def _wake(self) -> None:
        while self._waiting:
            if not (waiter := self._waiting.popleft()).done():
                waiter.set_result(None)

    def tick(self) -> None:
        """Call this now and then: it clears the way past a parser that is stuck, and ends idle spares."""
        alive, now = [parser for parser in self._all if not parser.ended], time.monotonic()
        stuck = [
            parser
            for parser in alive
            if parser.jobs and now > parser.progress_at + _STUCK_AFTER * (1 if parser.warm else 10)
        ]
        idle = [parser for parser in alive if not parser.jobs]
        held_up = self._waiting or any(parser.shared and len(parser.jobs) > 1 for parser in stuck)
        for parser in stuck:
            parser.return_queued_jobs()
        if held_up and len(stuck) == len(alive) < self._usual + _SPARES:
            self._all.append(_Parser())
        elif len(idle) > self._usual:
            idle[-1].end()
        for parser in idle:
            if parser.is_swollen and now > parser.progress_at + _IDLE_AFTER:
                parser.end()
        self._wake()

    def close(self) -> None:
        for parser in self._all:
            parser.end()

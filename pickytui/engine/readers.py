"""The pool of reader processes. It grows while one is stuck, so a hard page delays no other."""

import asyncio
import os
import pickle
import socket
import subprocess
import time
from collections import deque
from contextlib import nullcontext

from pickytui.content.document import Source
from pickytui.content.worker import ANSWER, REQUEST
from pickytui.engine.body import Body
from pickytui.errors import PickyError
from pickytui.model import Reading
from pickytui.processes import python_command

_LARGE = 1 << 20  # Such bodies are read one at a time, which bounds the memory of the whole pool.
_STUCK_AFTER = 0.4
_SPARES = 4


class _Reader:
    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            # In a session of its own, Ctrl-C does not reach it; it ends when our end of the socket closes.
            self.process = subprocess.Popen(
                python_command("pickytui.content.worker", str(theirs.fileno())),
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self.warm = False

    async def read(self, source: Source, body: Body) -> Reading | str:
        self._streams = self._streams or await asyncio.open_unix_connection(sock=self._socket, limit=1 << 20)
        incoming, outgoing = self._streams
        packed = pickle.dumps(source)
        start = REQUEST.pack(len(packed), body.size) + packed
        for chunk in body.chunks():
            outgoing.write(start + chunk)
            start = b""
            await outgoing.drain()
        (size,) = ANSWER.unpack(await incoming.readexactly(ANSWER.size))
        answer: Reading | str = pickle.loads(await incoming.readexactly(size))
        self.warm = True
        return answer

    def end(self) -> int:
        self.process.kill()
        if self._streams:
            self._streams[1].transport.abort()
        else:
            self._socket.close()
        return self.process.wait()


class Readers:
    def __init__(self) -> None:
        self._usual = min(os.cpu_count() or 1, 8)
        self._all = [_Reader()]
        self._idle = list(self._all)
        self._waiting: deque[asyncio.Future[_Reader]] = deque()
        self._one_large = asyncio.Lock()
        self._progress_at = time.monotonic()

    @property
    def are_busy(self) -> bool:
        return len(self._idle) < len(self._all)

    async def read(self, source: Source, body: Body) -> Reading | str:
        """What the body says, or why it cannot be read."""
        async with self._one_large if body.size > _LARGE else nullcontext():
            answer = await self._read(source, body)
            if isinstance(answer, str) and "html" in source.media_type:
                answer = await self._read(source._replace(flat=True), body)
        return answer

    async def _read(self, source: Source, body: Body) -> Reading | str:
        reader = await self._acquire()
        try:
            answer = await reader.read(source, body)
        except (OSError, asyncio.IncompleteReadError):
            if self._replace(reader) > 0 and not reader.warm:
                raise PickyError("the process that reads pages could not start; reinstall pickytui") from None
            return "it takes too much time or memory"
        if isinstance(answer, str) or body.size > _LARGE:
            self._replace(reader)  # That gives its memory back.
        else:
            self._release(reader)
        return answer

    async def _acquire(self) -> _Reader:
        if self._idle:
            self._progress_at = time.monotonic()
            return self._idle.pop()
        future = asyncio.get_running_loop().create_future()
        self._waiting.append(future)
        if len(self._all) < self._usual and self._all[0].warm:
            self._add()
        reader: _Reader = await future
        return reader

    def _add(self) -> None:
        self._all.append(_Reader())
        self._release(self._all[-1])

    def _release(self, reader: _Reader) -> None:
        self._progress_at = time.monotonic()
        while self._waiting:
            if not (future := self._waiting.popleft()).done():
                future.set_result(reader)
                return
        self._idle.append(reader)

    def _replace(self, reader: _Reader) -> int:
        self._all.remove(reader)
        code = reader.end()
        if not self._all or (self._waiting and len(self._all) < self._usual):
            self._add()
        return code

    def tend(self) -> None:
        """Call this now and then: it adds a spare when every reader is stuck, and ends idle spares."""
        stuck = self._waiting and time.monotonic() - self._progress_at > _STUCK_AFTER
        if stuck and len(self._all) < self._usual + _SPARES:
            self._add()
        elif len(self._idle) > self._usual:
            self._replace(self._idle.pop(0))

    def close(self) -> None:
        for reader in self._all:
            reader.end()

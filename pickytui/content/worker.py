"""A process that parses bodies for the engine, so that no page can hang, bloat or crash it.

It is sent a frame header, a pickled `Question` or just the fields of a `Source` to parse, and the body. The reply
is a length and the pickled answer, or the `Cause` of its failure. The process
ends when its socket closes or a body takes too long.
"""

import gc
import itertools
import os
import pickle
import signal
import socket
import struct
import sys
from contextlib import suppress
from typing import BinaryIO

from pickytui.model.reasons import Cause, Reason
from pickytui.util.processes import keep_what_is_loaded, limit_memory
from pickytui.util.text import printable

REQUEST = struct.Struct("!IQ")
REPLY = struct.Struct("!I")

_SECONDS = 5
_SECONDS_PER_MIB = 0.5
_MEMORY = 48 << 20
_MEMORY_PER_BYTE = 12
_EFFORT_OF_A_QUESTION = 4  # Times these limits. The extractor builds several trees.


def effort_for(media_type: str) -> int:
    """A PDF of a few MiB may have thousands of pages."""
    return _EFFORT_OF_A_QUESTION if media_type == "application/pdf" else 1


def serve(incoming: BinaryIO, outgoing: socket.socket) -> None:
    from pickytui.content.document import Question, Source, UnreadableError
    from pickytui.content.parse import parse

    keep_what_is_loaded()
    allowed, count = 0, itertools.count()
    while len(header := incoming.read(REQUEST.size)) == REQUEST.size:
        source_size, body_size = REQUEST.unpack(header)
        request = pickle.loads(incoming.read(source_size))
        question = request if isinstance(request, Question) else Question(parse, Source._make(request))
        source, size = question.source, max(body_size, 1 << 18)
        plain = source.media_type == "text/html" and not source.extract  # The others load a library first.
        effort = effort_for(source.media_type) if question.function is parse else _EFFORT_OF_A_QUESTION
        room = effort * ((_MEMORY if plain else 2 * _MEMORY) + _MEMORY_PER_BYTE * size)
        if room != allowed or not next(count) % 64:  # Measuring for every small page would cost a tenth of reading it.
            limit_memory(allowed := room)
        body = incoming.read(body_size)
        # Counts CPU time, so a busy machine fails no page. Its signal ends the process, even inside C code.
        signal.setitimer(signal.ITIMER_PROF, effort * (_SECONDS + _SECONDS_PER_MIB * (body_size >> 20)))
        answer: object
        try:
            answer = question.function(body, source, *question.arguments)
        except MemoryError:
            answer = Cause(Reason.UNREADABLE, "it needs too much memory")
        except UnreadableError as error:
            answer = Cause(Reason.UNREADABLE, printable(str(error), 200))
        except Exception as error:
            answer = Cause(Reason.UNREADABLE, printable(f"{type(error).__name__}: {error}", 200))
        signal.setitimer(signal.ITIMER_PROF, 0)
        del body
        packed = pickle.dumps(answer)
        outgoing.sendall(REPLY.pack(len(packed)) + packed)


def main() -> None:
    gc.disable()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Otherwise numpy starts a thread for each core.
    with suppress(OSError, AttributeError):  # The engine and the dashboard go first, and waking us displaces neither.
        os.nice(3)
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    with socket.socket(fileno=int(sys.argv[1])) as engine, suppress(OSError, EOFError, pickle.PickleError):
        engine.setblocking(True)
        serve(open(engine.fileno(), "rb", 1 << 18, closefd=False), engine)  # noqa: SIM115

"""The entry point: finding the command, and turning whatever goes wrong into one line and an exit code."""

import atexit
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from pickytui.cli.arguments import COMMANDS, parser_for, with_bare_flags_filled
from pickytui.errors import PickyError, UsageError, os_words
from pickytui.store.drivers import import_peewee_alone
from pickytui.util.interrupts import take_over_interrupts
from pickytui.util.text import printable

_PASSWORD = re.compile(r"(?<=password=)[^&\s\"]+|(?<=://)[^\s/:@]*:\S*(?=@)")  # In any URL that a complaint repeats.


def _run(arguments: list[str], *, is_own_process: bool) -> int:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    place = 2 if arguments[:1] == ["--db"] else 0
    name = arguments.pop(place) if arguments[place : place + 1] and arguments[place] in COMMANDS else ""
    parser = parser_for(name)
    if name == "search":  # A phrase such as "->" or "-O2" is no flag, and nor is anything after "--".
        cut = arguments.index("--") if "--" in arguments else len(arguments)
        flags = [f" {word}" if parser.is_dashed_phrase(word) else word for word in arguments[:cut]]
        arguments = [*flags, *(f" {word}" for word in arguments[cut + 1 :])]
    arguments = with_bare_flags_filled(arguments)
    if is_own_process:
        import_peewee_alone()
    if COMMANDS[name].reads_crawl and (places := parser.plain_words(arguments)):
        from pickytui.cli.crawl_lookup import with_crawl_as_flag

        arguments = with_crawl_as_flag(parser, arguments, places)
    options = parser.parse_intermixed_args(arguments)
    module, function = COMMANDS[name].handler.split(".")
    code: int | None = getattr(import_module(f"pickytui.cli.{module}"), function)(options)
    sys.stdout.flush()
    return code or 0


def _complain(words: str, code: int) -> int:
    with suppress(OSError):
        print(f"pickytui: {printable(_PASSWORD.sub('***', words))}", file=sys.stderr)
    return code


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # The process is ours. Most of what it allocates from here on, it keeps.
        gc.set_threshold(50_000, 20, 20)
        atexit.register(gc.freeze)
        take_over_interrupts()
        if not os.environ.get("PICKYTUI_DEBUG"):
            sys.unraisablehook = lambda _error: None  # As from a library that closes its file once more on a full disk.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _run(list(sys.argv[1:] if arguments is None else arguments), is_own_process=arguments is None)
    except PickyError as error:
        return _complain(str(error), 2 if isinstance(error, UsageError) else 1)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Otherwise Python tries to write what is left as it exits, and reports that too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 0
        return _complain(f"{error.filename or 'cannot write the output'}: {os_words(error)}", 1)
    except Exception as error:
        if os.environ.get("PICKYTUI_DEBUG"):
            raise
        return _complain(f"internal error: {error!r}; set PICKYTUI_DEBUG=1 to see where", 1)

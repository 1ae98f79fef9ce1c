"""`pickytui verify-bot`."""

import asyncio
import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence

from pickytui.bots.claims import KNOWN, Bot, claimed_by, parse_address, parse_bot, read_log, with_addresses
from pickytui.bots.verifier import Finding, Verifier
from pickytui.cli.terminal import progress_line, say
from pickytui.config.settings import SETTINGS
from pickytui.errors import UsageError, os_words
from pickytui.results.export.formats import TABLE_FORMATS, format_for
from pickytui.results.export.records import Record
from pickytui.results.export.tables import write_csv, write_jsonl, write_table
from pickytui.util.text import plural

_FIELDS: dict[str, type] = {"verdict": str, "bot": str, "address": str, "requests": int, "host": str, "reason": str}
_WRITERS = {"table": write_table, "jsonl": write_jsonl, "csv": write_csv}


def _record(address: str, bot: Bot | None, finding: Finding, requests: int | None) -> Record:
    return {**finding._asdict(), "bot": bot.name if bot else finding.bot, "address": address, "requests": requests}


def _of_address(verifier: Verifier, address: str, agent: str | None, bots: Sequence[Bot]) -> Record:
    bot = claimed_by(agent, bots) if agent else None
    if agent and bot is None:
        return _record(address, None, Finding("unverifiable", "the agent is no known bot; add it with --bot"), None)
    return _record(address, bot, asyncio.run(verifier.verify(address, [bot] if bot else bots)), None)


def _claims_in(name: str, bots: Sequence[Bot]) -> Counter[tuple[str, Bot]]:
    try:
        with open(sys.stdin.fileno() if name == "-" else os.path.expanduser(name), "rb", closefd=name != "-") as file:
            log = read_log(file, bots)
    except OSError as error:
        raise UsageError(f"{name} is no IP address, and cannot be read as a log: {os_words(error)}") from None
    if log.unread and log.unread == log.lines:
        raise UsageError(f"{name} has no line in the combined log format, which names each visitor's agent")
    if log.unread:
        say(f"{name}: passed over {plural(log.unread, 'line')} not in the combined log format")
    if log.cut:
        say(f"{name}: the gzip stream is cut or corrupt after {plural(log.lines, 'line')}")
    if log.unknown:
        most = ", ".join(f"{bot} ({requests:,})" for bot, requests in log.unknown.most_common(5))
        counts = f"{plural(log.unknown.total(), 'request')} by {plural(len(log.unknown), 'unknown bot')}"
        say(f"{name}: cannot judge {counts}, such as {most}; see --bot and --addresses")
    return log.claims


def verify_bot(options: Namespace) -> int:
    bots = [*map(parse_bot, options.bot), *KNOWN]
    for entry in options.addresses:
        bots = with_addresses(bots, entry)
    write = _WRITERS[format_for(None, options.format, {name: TABLE_FORMATS[name] for name in _WRITERS})]
    verifier = Verifier(options.dns, SETTINGS["timeout"].parse(options.patience))
    if address := parse_address(options.source[0]):
        records = [_of_address(verifier, address, options.agent or " ".join(options.source[1:]), bots)]
    else:
        claims = sum((_claims_in(name, bots) for name in options.source), Counter[tuple[str, Bot]]())
        with progress_line(to_file=True) as progress:
            findings = asyncio.run(verifier.verify_all(claims, lambda done: progress("asking DNS", done, len(claims))))
        records = [_record(*claim, findings[claim], requests) for claim, requests in claims.most_common()]
    write(({name: record[name] for name in _FIELDS} for record in records), _FIELDS, sys.stdout.buffer)
    sys.stdout.flush()
    verdicts = Counter(record["verdict"] for record in records)
    if not address:
        say(
            ", ".join(f"{n:,} {verdict}" for verdict, n in verdicts.most_common())
            or "no visitor claims to be a known bot"
        )
    return 1 if options.fail and verdicts["fake"] else 0

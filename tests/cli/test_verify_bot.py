"""Against a DNS server on loopback."""

import gzip
import socketserver
import threading
from pathlib import Path

import pytest
from dns import message, rcode, reversename, rrset

GOOGLE = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
#: Each address with its name, and where that name leads.
ZONE = {
    "192.0.2.1": ("crawl-1.googlebot.com", "192.0.2.1"),
    "2001:db8::1": ("Crawl-6.GoogleBot.com", "2001:db8:0::1"),
    "192.0.2.2": ("evilgooglebot.com", "192.0.2.2"),
    "192.0.2.3": ("googlebot.com.evil.test", "192.0.2.3"),
    "192.0.2.4": ("crawl-4.googlebot.com", "192.0.2.99"),
    "192.0.2.5": ("5.bc.googleusercontent.com", "192.0.2.5"),
    "192.0.2.6": (r"evil\.googlebot.com", "192.0.2.6"),
    "192.0.2.7": ("SERVFAIL", None),
    "192.0.2.8": ("crawl-8.googlebot.com", "SERVFAIL"),
    "192.0.2.9": ("SILENCE", None),
    "192.0.2.10": ("msnbot-10.search.msn.com", "192.0.2.10"),
    "192.0.2.11": ("a.owl.test", "192.0.2.11"),
    "192.0.2.12": ("livebot-12.search.live.com", "192.0.2.12"),
    "192.0.2.13": ("google-proxy-192-0-2-13.google.com", "192.0.2.13"),
}


class Answering(socketserver.BaseRequestHandler):
    def handle(self):
        query = message.from_wire(self.request[0])
        records = {reversename.from_address(address).to_text(): name for address, (name, _) in ZONE.items()}
        records |= {f"{name.lower()}.": address for name, address in ZONE.values()}
        question, response = query.question[0], message.make_response(query)
        value = records.get(question.name.to_text().lower())
        if value in (None, "SERVFAIL"):
            response.set_rcode(rcode.SERVFAIL if value else rcode.NXDOMAIN)
        else:
            value += "." * question.name.to_text().endswith("arpa.")
            response.answer.append(rrset.from_text(question.name, 60, "IN", question.rdtype, value))
        if value != "SILENCE.":
            self.request[1].sendto(response.to_wire(), self.client_address)


@pytest.fixture
def verify(picky):
    with socketserver.UDPServer(("127.0.0.1", 0), Answering) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        flags = ("--dns", f"127.0.0.1:{server.server_address[1]}", "--timeout", 4, "--format", "jsonl")
        yield lambda *arguments, code=0: picky.run("verify-bot", *arguments, *flags, code=code)
        server.shutdown()


def entry(address, agent, host=""):
    return f'{host}{address} - - [25/Dec/2026:08:00:00 +0000] "GET /\\"a\\" HTTP/1.1" 200 5 "-" "{agent}"\n'


def test_only_an_answer_makes_a_fake(verify):
    addresses = [*list(ZONE)[:11], "192.0.2.200"]
    Path("log").write_text("".join(entry(address, GOOGLE) for address in addresses))
    verdicts = [row["verdict"] for row in verify("log", "--fail", code=1).records]
    assert verdicts == ["genuine"] * 2 + ["fake"] * 5 + ["unverifiable"] * 3 + ["fake"] * 2


def test_logs_may_be_gzipped_and_name_a_virtual_host(verify):
    lines = [entry("::ffff:192.0.2.1", GOOGLE, "a.test:443 "), entry("192.0.2.1", GOOGLE, "192.0.2.77 "), "junk\n"]
    lines += [
        entry("192.0.2.10", "bingbot/2.0"),
        entry("192.0.2.2", "Firefox"),
        entry("192.0.2.2", "Feed (like Googlebot)"),
    ]
    Path("log.gz").write_bytes(gzip.compress("".join(lines).encode()))
    outcome = verify("log.gz", "--fail")
    rows = [(row["address"], row["bot"], row["requests"], row["verdict"]) for row in outcome.records]
    assert rows == [("192.0.2.1", "Googlebot", 2, "genuine"), ("192.0.2.10", "Bingbot", 1, "genuine")]
    assert "1 line" in outcome.err


def test_one_address_with_an_agent_or_without_and_a_bot_of_ones_own(verify):
    cases = {
        ("192.0.2.1", "--agent", "YandexBot/3.0"): ("fake", "Yandex"),
        ("[2001:DB8::1]", "googlebot"): ("genuine", "Googlebot"),
        ("192.0.2.12", "msnbot/2.0"): ("genuine", "msnbot"),
        ("192.0.2.13", "googlebot"): ("fake", "Googlebot"),
        ("192.0.2.13",): ("genuine", "Google user-triggered fetcher"),
        ("192.0.2.1",): ("genuine", "Googlebot"),
        ("192.0.2.11", "--agent", "OwlBot/1"): ("unverifiable", None),
        ("192.0.2.11", "--agent", "OwlBot/1", "--bot", "owlbot=owl.test"): ("genuine", "owlbot"),
    }
    assert {case: tuple(verify(*case).records[0].values())[:2] for case in cases} == cases


def test_what_is_no_address_and_no_log_is_refused(verify):
    Path("notes").write_text("hello\n")
    assert "combined log format" in verify("notes", code=2).err
    assert "no IP address" in verify("192.0.2.999", code=2).err


def test_lists_of_addresses_judge_some_bots_and_the_unknown_are_counted(verify):
    visits = {"192.0.2.70": "GPTBot/1.2", "192.0.2.1": "GPTBot/1.2", "192.0.2.2": "ClaudeBot", "192.0.2.3": "OwlBot/1"}
    line = '{} - - [25/Dec/2026:08:00:00 +0000] shop.test "GET / HTTP/1.1" 200 5 "{}"\n'
    Path("log").write_text("".join(line.format(*visit) for visit in visits.items()))
    Path("gpt.json").write_text('{"prefixes": [{"ipv4Prefix": "192.0.2.64/28"}, {"ipv6Prefix": "2001:db8::/64"}]}')
    outcome = verify("log", "--addresses", "gptbot=gpt.json")
    assert [row["verdict"] for row in outcome.records] == ["genuine", "fake", "unverifiable"]
    assert "cannot judge 1 request by 1 unknown bot, such as OwlBot" in outcome.err
    assert (
        "lists no address"
        in verify("log", "--addresses", "a=" + __file__.replace("test_verify_bot", "__init__"), code=2).err
    )

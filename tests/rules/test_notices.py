import re

import pytest

from pickytui.model.changes import Change, Edit
from pickytui.rules.notices import message_of, notice_of

SITE = "https://example.org/"


def notice(*added, is_private=False, with_private=False):
    changes = [
        Change(
            number, f"{SITE}@here/{number}", 0, "changed", ["text"], [Edit("", words, number)], is_private=is_private
        )
        for number, words in enumerate(added)
    ]
    return notice_of("id", 0, SITE, changes, with_private=with_private)


def test_a_page_mentions_nobody_and_hides_no_link():
    made = notice("@everyone <!channel> <@U123> <@&42> [bank](https://evil.test)")
    for message in (made["text"], made["content"]):
        assert not re.search(r"@[\w&]|(?<!\\)<|(?<!\\)\]\(", message) and "everyone" in message
    assert made["allowed_mentions"] == {"parse": []}


def test_a_message_fits_a_chat_and_counts_what_it_leaves_out():
    made = notice(*["🦉<" * 300] * 50)
    for message in (made["text"], made["content"]):
        assert len(message.encode("utf-16-le")) <= 4000
        assert message.count("changed:") + int(re.search(r"and (\d+) more causes$", message)[1]) == 50


def test_words_from_behind_a_login_stay_out_unless_asked_for():
    assert "salary" not in str(notice("a salary", is_private=True))
    assert "salary" in notice("a salary", is_private=True, with_private=True)["text"]


@pytest.mark.parametrize(("host", "words"), [("www.a.test", "on"), ("b.test", "in the crawl of")])
def test_a_notice_does_not_put_another_hosts_change_on_the_first_seed(host, words):
    notice = {"site": "https://a.test/", "changes": [{"url": f"https://{host}/x"}], "causes": []}
    assert message_of(notice) == f"1 change {words} https://a.test/"

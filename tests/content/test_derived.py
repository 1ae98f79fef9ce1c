"""Text, main content, Markdown, chunks and metadata of single pages."""

import random
import re

import pytest

from pickytui.content.derived.blocks import shared_blocks
from pickytui.content.derived.chunks import chunks_of
from pickytui.content.derived.main_content import Choices
from pickytui.content.derived.markdown import Rendered, from_text
from pickytui.content.derived.page import Wanted, block_keys, derive
from pickytui.content.document import Source
from pickytui.content.html import read_html
from tests.support.web import words

SOURCE = Source("http://a.test/guide/page", "text/html", "utf-8")


def derived(markup, chunk_size=None, source=SOURCE, **choices):
    return derive(markup.encode(), source, Wanted(True, True, chunk_size, True), Choices(**choices))


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("2<sup>31</sup> and 1<sup>st</sup> H<sub>2</sub>O x<sup>n+1</sup>", "2^31 and 1st H2O x^(n+1)"),
        ("<ruby>漢<rt>かん</rt>字<rt>じ</rt></ruby>", "漢字 かん じ"),
        ("<center>a</center><center>b</center><noscript>c</noscript><dialog>d</dialog>", "a b c d"),
        (f"<main>Loading</main><div hidden id='S:0'><p>{words(1)}</p></div>", f"Loading {words(1)}"),
        (f"<nav>Menu</nav><main>Hello</main><article>{words(1)}</article>", f"Hello {words(1)}"),
    ],
)
def test_text_means_what_the_page_did(markup, text):
    assert read_html(markup.encode(), SOURCE).text.split() == text.split()


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        (
            '<pre><code class="language-make">all:\n\tcc  x\n\n\n```</code></pre>',
            "````make\nall:\n\tcc  x\n\n\n```\n````",
        ),
        (
            '<div class="highlight-python"><div><pre><span class=linenos>1</span>  x</pre></div></div>',
            "```python\n  x\n```",
        ),
        ('<div class="lang-de"><pre>x</pre></div>', "```\nx\n```"),
        ("<table><tr><td class=gutter><pre>1</pre><td><pre class='brush: c'> x\n y</pre></table>", "```c\n x\n y\n```"),
        ('<h2>A<a href="#a">¶</a></h2><p hidden>no</p><nav>no</nav><p style="display: none">no</p>', "## A"),
        ('<a href="../x#y">a</a> <a href="javascript:go()">b</a>', "[a](http://a.test/x#y) b"),
        ('<img alt="q" src="data:," data-src="q.jpg">', "![q](http://a.test/guide/q.jpg)"),
        ('<a href="/x"><h2>Card</h2><p>Words</p></a>', "## [Card](http://a.test/x)\n\nWords"),
        ('<div class="toc"><a href="#a">A</a></div><h2 id="a">A</h2>', "## A"),
        ("<table><tr><th>a<td>1<tr><th>b<td>2</table>", "|  |  |\n| --- | --- |\n| a | 1 |\n| b | 2 |"),
        ("<p>&lt;script&gt; [a](b) 2<sup>8</sup>", "\\<script> \\[a\\](b) 2^8"),
        ('<div class="highlight-python linenos"><pre>x = 1</pre></div>', "```python\nx = 1\n```"),
        (
            '<div class="fragment"><div class="line">f {</div><div class="line">  *p;</div></div>',
            "```\nf {\n  *p;\n```",
        ),
        ('<table><tr><td>1<td class="blob-code">a:<tr><td>2<td class="blob-code">  b|c</table>', "```\na:\n  b|c\n```"),
        ('<pre lang="ruby">a</pre><pre><code class="hljs go">b</code></pre>', "```ruby\na\n```\n\n```go\nb\n```"),
        ('<p style="display : none">a<p class="d-none">b<p class="hidden md:block">c<p style="opacity:0">d', "c\n\nd"),
        ('<button aria-expanded="false">How do I cancel?</button><button>Copy</button>', "How do I cancel?"),
        (
            '<table><tr><th>a<th>b<tr><td>SSO<td><svg aria-label="Yes"></svg></table>',
            "| a | b |\n| --- | --- |\n| SSO | Yes |",
        ),
        (
            '<em>a</em><em>b</em> <code><a href="/x">c</a></code> 2<sup>(n+1)</sup>',
            "*ab* [`c`](http://a.test/x) 2^(n+1)",
        ),
        ('<ul><li><input type="checkbox" checked> done</ul>', "- ☑ done"),
        ('<noscript><img src="/q.jpg" alt="q"></noscript>', "![q](http://a.test/q.jpg)"),
        ('<img data-src="/q.jpg" alt="q"><noscript><img src="/q.jpg" alt="q"></noscript>', "![q](http://a.test/q.jpg)"),
        ('<math alttext="a_1"><mi>a</mi><mn>1</mn></math>', "$a_1$"),
        (
            "<table><tr><th>R<th>T<th>N<tr><td rowspan=2>North<td><b>a|b</b><td>4"
            "<tr><td>c<td>9<tr><td colspan=2>All<td>13</table>",
            "| R | T | N |\n| --- | --- | --- |\n| North | **a\\|b** | 4 |\n| North | c | 9 |\n| All |  | 13 |",
        ),
    ],
)
def test_markdown(markup, markdown):
    assert derived(f"<main>{markup}</main>").markdown == markdown


def test_no_markup_of_a_page_reaches_its_markdown_as_html():
    chance = random.Random(1)
    tags = [
        "table",
        "tr",
        "td",
        "td rowspan=2",
        "th colspan=3",
        "ul",
        "li",
        "b",
        "del",
        "a href=/x",
        "img src=/y",
        "h2",
        "code",
    ]
    for _ in range(400):
        parts = [
            chance.choice([f"<{tag} onclick=go()>", f"</{tag.split()[0]}>", "w "]) for tag in chance.choices(tags, k=30)
        ]
        assert not re.search("onclick|<table", derived("<main>" + "".join(parts)).markdown), parts


def test_xhtml_and_served_markdown_come_whole():
    page = '<html><head><script src="a"/></head><body><p>caf&eacute;</p></body></html>'
    assert derived(page, source=SOURCE._replace(media_type="application/xhtml+xml")).markdown == "café"
    assert from_text("# A\r\n\r\n\tcode\x1b", "text/plain", "http://a.test/a.md").markdown == "# A\n\n\tcode"
    assert from_text('{\n "a": 1}', "application/ld+json", "http://a.test/").markdown == '```json\n{\n "a": 1}\n```'


def test_an_article_loses_its_frame_and_keeps_its_code():
    teasers = "".join(f'<li><a href="/{n}">{words(n, 8)}</a>' for n in range(5, 9))
    page = f"""<meta property="og:type" content="article"><div><ul>{teasers}</ul></div><article><h1>Headline</h1>
        <p>{words(1)}.</p><pre>  x = 1</pre><p>{words(2)}.</p></article>
        <div class="comments"><p>{words(3)}.</p></div>"""
    assert derived(page).markdown == f"# Headline\n\n{words(1)}.\n\n```\n  x = 1\n```\n\n{words(2)}."


def test_what_a_sites_pages_share_goes_but_a_manuals_headings_stay():
    def page(number):
        own = f"<h1>f{number}</h1><h2>Parameters</h2><p>None.</p><h2>Returns</h2><p>{words(number, 5)}</p>"
        return f'<div><img src="{"../" * number}logo.png"></div><p>{words("welcome")}</p>{own}<p>{words("terms")}</p>'

    shared = shared_blocks(block_keys(page(number).encode(), SOURCE) for number in range(4))
    assert derived(page(1), shared=shared).markdown == f"# f1\n\n## Parameters\n\nNone.\n\n## Returns\n\n{words(1, 5)}"


def test_what_pages_merely_have_in_common_is_no_template():
    def page(number):
        table = f"<table><tr><td>Weight<td>{number} kg<tr><td>Colour<td>Red</table><p>${10 if number < 4 else 99}</p>"
        sections = f"<h2>About</h2><p>{words(number)}</p>{table}<h2>Errors</h2><p>{words('errors')}</p>"
        return f"<main><h1>f{number}</h1>{sections}<div><h2>Newsletter</h2><p>{words('join')}</p></div></main>"

    shared = shared_blocks(block_keys(page(number).encode(), SOURCE) for number in range(6))
    markdown = derived(page(1), shared=shared).markdown
    assert markdown.endswith(f"| Weight | 1 kg |\n| Colour | Red |\n\n$10\n\n## Errors\n\n{words('errors')}")


def test_an_article_keeps_code_that_it_repeats_and_the_figure_that_closes_it():
    code = f"<pre>{words('code', 20)}</pre>"
    flow = f"<p>{words(1)}.</p>{code}<p>{words(2)}.</p>{code}<p>{words(3)}.</p><h2>Result</h2><img src=/r.png alt=r>"
    markdown = derived(f'<meta property="og:type" content="article"><article><h1>A</h1>{flow}</article>').markdown
    assert markdown.count(words("code", 20)) == 2 and markdown.endswith("## Result\n\n![r](http://a.test/r.png)")


def test_a_thread_without_marks_keeps_every_post():
    posts = [words(1), "Try again", words(2), "Thanks"]
    page = "".join(f'<div class="post"><div><a href="/u">user</a></div><p>{post}.</p></div>' for post in posts)
    assert [post for post in posts if post not in derived(page).content] == []


def test_chunks_keep_the_fences_of_code_in_a_list_and_know_served_markdown():
    chunks = derived("<main><ul><li>Run:<pre>" + "call(argument)\n" * 90 + "</pre><li>Done</ul></main>", 300).chunks
    assert len(chunks) > 4 and all(chunk.text.count("```") == 2 for chunk in chunks if "call" in chunk.text)
    served = "---\ntitle: x\n---\nTop\n===\n\na\n\n## Next ##\n\n|a|b|\n|-|-|\n" + "|1|2|\n" * 40
    _, top, *table = chunks_of(Rendered(served, {}), 100)
    assert top.headings == ["Top"] and all(one.headings == ["Top", "Next"] and "|a|b|" in one.text for one in table)


@pytest.mark.parametrize(("keep", "drop"), [("#a", ".ad"), ("//aside", "//i"), ("aside, aside b", "i")])
def test_selectors_overrule_the_rest(keep, drop):
    page = '<main>no</main><aside id="a"><b>yes</b> <i class="ad">no</i></aside>'
    assert derived(page, content_selector=keep, drop_selector=drop).content == "yes"
    assert derived("<main>other</main>", content_selector=keep).content == "other"


def test_chunks_know_their_headings_and_fragments():
    page = f"""<main><h1>Top</h1><section id="one"><h2><code>a_b</code></h2><pre># no heading\n\nx</pre></section>
        <a name="two"></a><h2>Two</h2><p>{words(1, 40)}</p><h3>Three</h3><p>z</p></main>"""
    chunks = derived(page, 200).chunks
    assert [(chunk.fragment, chunk.headings) for chunk in chunks] == [
        ("one", ["Top", "a_b"]),
        *[("two", ["Top", "Two"])] * 2,
        ("", ["Top", "Two", "Three"]),
    ]


def test_chunks_of_any_size_fit_it_and_lose_nothing():
    chance = random.Random(2)
    blocks = [
        "# H",
        "## " + words(1, 9),
        words(2),
        "漢字。" * 90,
        "x" * 300,
        "```c\n" + "  y;\n" * 70 + "```",
        "- a\n- b",
    ]
    for _ in range(200):
        markdown, size = "\n\n".join(chance.choices(blocks, k=6)), chance.choice([1, 7, 50, 120, 500])
        texts = [chunk.text for chunk in chunks_of(Rendered(markdown, {}), size)]
        assert max(map(len, texts)) <= size
        assert re.sub(r"\s|`|c", "", "".join(texts)) == re.sub(r"\s|`|c", "", markdown)
        assert size < 50 or all(text.count("```") % 2 == 0 for text in texts)


@pytest.mark.parametrize(
    "head",
    [
        '<meta name=Description content="About"><meta name=author content="The Shop">'
        '<meta name=date content="2025/03/04">',
        """<script type="application/ld+json">{"@graph": [{"@id": "#s", "name": "The Shop", "size": 1e999},
            {"@type": "Article", "author": [{"@id": "#s"}], "datePublished": "2025-03-04",
            "description": "About"}]}</script>
            <script type="application/ld+json">{broken</script>""",
        """<meta property="og:description" content="About"><div itemscope itemtype="https://schema.org/Article">
            <time itemprop=datePublished datetime="2025-03-04"></time>
            <b itemprop=author itemscope><i itemprop=name>The Shop</i></b></div>""",
    ],
)
def test_metadata_comes_from_tags_or_structured_data(head):
    found = derived(head).metadata
    assert (found["description"], found["author"], found["published"]) == ("About", "The Shop", "2025-03-04")

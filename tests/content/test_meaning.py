"""Markdown says what the page said: formulas, code, tabs, folded answers, emphasis and lists."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from pickytui.content.derived.blocks import shared_blocks
from pickytui.content.derived.link_targets import without_link_targets
from pickytui.content.derived.page import block_keys
from tests.content.test_derived import SOURCE, derived
from tests.support.web import words

ANNOTATED = '<math><semantics><mi>x</mi><annotation encoding="application/x-tex">x_1^*</annotation></semantics></math>'
MATHJAX = '<script src="/mathjax.js"></script>'


def markdown(markup):
    return derived(f"<main>{markup}</main>").markdown


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (f'<span class="katex"><span>{ANNOTATED}</span><span class="katex-html">x1</span></span>', "$x_1^*$"),
        (f'a<span class="katex-display"><span class="katex">{ANNOTATED}</span></span>b', "a\n\n$$x_1^*$$\n\nb"),
        (f'<span class="mwe-math-element"><span hidden>{ANNOTATED}</span><img src=/x alt=x></span>', "$x_1^*$"),
        (r'<img class="mwe-math-fallback-image-inline" src=/x alt="{\displaystyle a_b}">', "$a_b$"),
        (
            '<span class="MathJax_Preview">a</span><span class="MathJax">a</span><script type="math/tex">a_b</script>',
            "$a_b$",
        ),
        ('<script type="math/tex; mode=display">a % why\n+ b</script>', "$$a + b$$"),
        ("<mjx-container><svg></svg><math><msup><mi>e</mi><mi>x</mi></msup></math></mjx-container>", "$e^{x}$"),
        (r'<span class="math notranslate">\(a_i * b_i\)</span> c_d*', r"$a_i * b_i$ c\_d\*"),
        (r'<div class="arithmatex">\[ a \\[2pt] b \]</div>', r"$$a \\[2pt] b$$"),
        (MATHJAX + r"If $a_1$ costs $5 or $6, <code>$b$</code>", "If $a_1$ costs $5 or $6, `$b$`"),
        (r"\begin{align} a &amp;= b \end{align}", r"$$\begin{align} a &= b \end{align}$$"),
        ('<div class="post katex"><p>So <math><mi>x</mi></math></p></div>', "So $x$"),
        (r"s/\(foo\bar\)/", r"s/\\(foo\\bar\\)/"),
        (
            '<mjx-container><svg><g data-mml-node="math"><g data-mml-node="mfrac">'
            '<g data-mml-node="mn"><use data-c="33"/></g><g data-mml-node="mi"><use data-c="1D465"/></g></g></g></svg>',
            r"$\frac{3}{x}$",
        ),
        (
            '<span class="katex"><span class="katex-html"><span class="mfrac"><span class="vlist">'
            "<span>4</span><span></span><span>3</span>",
            r"$\frac{3}{4}$",
        ),
        ("Set $A*B$ now", r"Set $A\*B$ now"),
        (MATHJAX + r"\(a&lt;img src=x&gt;\)", "$`a<img src=x>`$"),
        ("<math><mfrac><mn>3</mn><mn>4</mn></mfrac></math>", r"$\frac{3}{4}$"),
        (
            "<math><mroot><mi>x</mi><mn>3</mn></mroot><mo>+</mo><msqrt><mn>2</mn></msqrt></math>",
            r"$\sqrt[3]{x}+\sqrt{2}$",
        ),
        (
            "<math><munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><mi>sin</mi><mi>i</mi></math>",
            r"$∑_{i}^{n}\sin i$",
        ),
        (
            "<math><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr></mtable></math>",
            r"$\begin{matrix}1 & 2\end{matrix}$",
        ),
    ],
)
def test_a_formula_comes_once_as_tex(markup, expected):
    assert markdown(markup) == expected


LINES = ["if tide:", "    depth = 2", "", "3"]


def each(form, between=""):
    return between.join(form.format(n=number, line=line) for number, line in enumerate(LINES, 1))


NUMBERS, CODE = each("{n}", "\n"), each("{line}", "\n")


@pytest.mark.parametrize(
    "markup",
    [
        "<pre>" + each("{line}", "<br>") + "</pre>",
        "<pre>" + each("<div>{line}</div>") + "</pre>",
        "<pre>" + each('<div class="token-line">{line}<br></div>') + "</pre>",
        "<pre><code>" + each('<span class="line">{line}</span>') + "</code></pre>",
        "<pre><code>" + each('<span class="line">{line}</span>', "\n") + "</code></pre>",
        "<pre>"
        + each('<span class="line"><span class="ln">{n}</span><span class="cl">{line}\n</span></span>')
        + "</pre>",
        "<pre>"
        + each('<span style="display:flex"><span style="user-select:none">{n}</span>{line}\n</span>')
        + "</pre>",
        "<pre>" + each('<span class="x7">{n} </span>{line}', "\n") + "</pre>",
        '<pre><ol class="linenums">' + each("<li>{line}</li>", "\n") + "</ol></pre>",
        "<pre><code><table>" + each("<tr><td>{n}<td>{line}") + "</table></code></pre>",
        "<pre>"
        + each('<div class="ec-line"><div class="gutter">{n}</div><div class="code">{line}</div></div>')
        + "</pre>",
        "<table>" + each('<tr><td class="line-number">{n}<td class="line-content">{line}') + "</table>",
        f"<table><tr><td><pre>{NUMBERS}</pre><td><div><pre>{CODE}</pre></div></table>",
        f'<div><pre>{CODE}</pre><div class="line-numbers-wrapper">{NUMBERS}</div></div>',
        f"<div><code><pre>{CODE}</pre></code></div>",
        f"<pre><div>python <button>Copy</button></div><div><code>{CODE}</code></div></pre>",
        '<div class="cm-content">' + each('<div class="cm-line">{line}<br></div>', "\n") + "</div>",
        '<table class="syntaxhighlighter"><tr><td class="gutter">1<td class="code"><div class="container">'
        + each('<div class="line">{line}</div>').replace("    ", "&nbsp;" * 4)
        + "</div></table>",
        f'<div style="white-space: pre; font-family: Menlo">{CODE}</div>',
    ],
)
def test_code_is_exact_however_it_is_laid_out(markup):
    assert markdown(markup) == f"```\n{CODE}\n```"


@pytest.mark.parametrize(
    ("markup", "code"),
    [
        ("<pre><span>1</span>: one\n<span>2</span>: two</pre>", "1: one\n2: two"),
        ('<table><tr><td class="gutter"><pre>1\n2</pre><td><pre>1\n2</pre></table>', "1\n2"),
        ('<pre><span class="token prefix">-</span><span class="token line">old\n</span></pre>', "-old"),
        ('<pre><span></span><span style="padding-right: 5px">1</span>echo</pre>', "echo"),
        ("<pre><div>$ make all</div><code>ok</code></pre>", "$ make all\nok"),
    ],
)
def test_what_only_looks_like_layout_stays(markup, code):
    assert markdown(markup) == f"```\n{code}\n```"


def test_an_article_keeps_its_displayed_formulas():
    formula = r'<div class="math display">\[E=mc^2\]</div>'
    page = f'<meta property="og:type" content="article"><article><p>{words(1)}.</p>{formula}<p>{words(2)}.</p>{formula}'
    assert derived(page).markdown.count("$$E=mc^2$$") == 2


@pytest.mark.parametrize(
    "markup",
    [
        '<input type=radio><div class="tabbed-labels"><label>A</label><label>B</label></div>'
        '<div><div class="tabbed-block">a</div><div class="tabbed-block">b</div>',
        '<ul role="tablist"><li role="tab">A<li role="tab">B</ul><div><div>a</div><div hidden>b</div></div>',
        '<nav><ul class="nav-tabs"><a href="#a">A</a><a href="#b">B</a></ul></nav><p id="a">a<p id="b" hidden>b',
        '<div role="tablist"><button role="tab" aria-controls="a">A</button><button role="tab" aria-controls="b">B'
        '</button></div><div id="a">a</div><div id="b" style="display: none">b</div>',
        '<input type=radio><label class="sd-tab-label">A</label><div>a</div>'
        '<input type=radio><label class="sd-tab-label">B</label><div>b</div>',
    ],
)
def test_each_label_stands_before_its_panel(markup):
    assert markdown(markup) == "**A**\n\na\n\n**B**\n\nb"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<h2><button aria-expanded=false aria-controls="a">Why?</button></h2><p id="a" hidden>So', "## Why?\n\nSo"),
        ('<button class="accordion">Fares</button><div style="display:none">Low</div>', "Fares\n\nLow"),
        ('<details><summary>Q</summary><div style="display:none">A</div></details>', "Q\n\nA"),
        ('<div class="faq"><h3>Q</h3><p hidden>A<p hidden>B</div>', "### Q\n\nA\n\nB"),
        (
            '<div role="tablist"><b role="tab">A</b> <b role="tab">B</b></div><div>a</div><div>c</div>',
            "**A** **B**\n\na\n\nc",
        ),
        ('<dl class="faq"><dt>Why?<dd class="hidden">So</dl>', "Why?\n\nSo"),
        ('<button aria-expanded=false>Menu</button><ul hidden><li><a href="/">Home</a></ul>x', "x"),
        ('<s>1</s> <span style="text-decoration: line-through">2</span> <del>3</del>', "~~1~~ ~~2~~ ~~3~~"),
        ("<b>注意：</b>満潮 a<i>(b)</i>c <b>Note:</b> d", "**注意**：満潮 a(*b*)c **Note:** d"),
        ("<p>&nbsp;a&emsp;b<p>&nbsp;<p><b>c<br>d</b>", "a b\n\n**c**  \n**d**"),
        ("<ol reversed><li>x<li>y</ol>", "- 2\\. x\n- 1\\. y"),
        ('<ol type="a" start="2"><li><p>x<li value="27">y</ol>', "- b. x\n- aa. y"),
        ('<ol style="list-style: upper-roman" start="9"><li>x</ol><ol start="4"><li>y</ol>', "- IX. x\n\n4. y"),
        ("<ol><li><h2>Moor</h2><p>x<li><h2>Go</h2></ol>", "## 1. Moor\n\nx\n\n## 2. Go"),
    ],
)
def test_folded_struck_bold_and_numbered_text_survives(markup, expected):
    assert markdown(markup) == expected


def test_no_mark_of_emphasis_is_left_for_a_reader_to_see():
    chance, reader = random.Random(1), MarkdownIt().enable("strikethrough")
    for _ in range(300):
        texts = ["".join(chance.choices(["w", "満", ":", "(", "。", " ", "€"], k=3)) for _ in range(3)]
        tag = chance.choice(["b", "i", "s"])
        shown = reader.render(markdown(f"x{texts[0]}<{tag}>{texts[1]}</{tag}>{texts[2]}"))
        assert re.sub(r"<.*?>|\s", "", shown) == "x" + "".join(texts).replace(" ", "")


def test_a_heading_in_a_list_starts_a_chunk():
    members = "".join(f'<li><section id="{name}"><h3>{name}</h3><p>{name} it</section>' for name in ("moor", "go"))
    chunks = derived(f"<main><h1>Boat</h1><ul>{members}</ul></main>", 200).chunks
    assert [(one.fragment, one.headings) for one in chunks] == [("moor", ["Boat", "moor"]), ("go", ["Boat", "go"])]


@pytest.mark.parametrize("order", ["{own}{warning}{more}", "{own}{more}{warning}"])
def test_a_warning_that_every_page_has_stays_with_its_title(order):
    warning = f'<div class="admonition warning"><p>Withdrawn</p><p>{words("warning")}</p></div>'

    def page(number):
        parts = order.format(own=f"<h1>f{number}</h1>", more=f"<p>{words(number)}</p>", warning=warning)
        return f'<div class="alert">{words("banner")}</div><div>{parts}</div>'

    shared = shared_blocks(block_keys(page(number).encode(), SOURCE) for number in range(5))
    content = derived(page(1), shared=shared).content
    assert f"Withdrawn\n\n{words('warning')}" in content and words("banner") not in content


def test_an_article_that_is_split_over_containers_stays_whole():
    def part(seeds):
        paragraphs = "".join(f"<p>{words(seed)}.</p>" for seed in seeds)
        return f'<div class="grid"><div class="article-body"><div class="inner">{paragraphs}</div></div></div>'

    comments = f'<div id="comments">{part([20])}</div>'
    page = f"<article><h1>Winter</h1>{part(range(7))}<div>Advertisement</div>{part(range(7, 11))}{comments}</article>"
    content = derived(f'<meta property="og:type" content="article">{page}').content
    assert content.split("\n\n") == [f"{words(seed)}." for seed in range(11)]


def test_json_ld_with_a_line_break_is_read():
    data = '//<![CDATA[\n{"@type": "Article", "description": "One\ntwo", "author": "Desk"};\n//]]>'
    found = derived(f'<script type="application/ld+json"> </script><script type="application/ld+json">{data}</script>')
    assert (found.metadata["description"], found.metadata["author"]) == ("One two", "Desk")


@pytest.mark.parametrize(
    ("with_targets", "without"),
    [
        ("[a \\[1\\]](http://a.test/x_(y)) and [![alt](<a b>)](c)", "a \\[1\\] and alt"),
        ("[`f[0]`](x) `g[0](1)` \\[b\\](c)", "`f[0]` `g[0](1)` \\[b\\](c)"),
        ("```\nh[0](1)\n```\n[a](b)", "```\nh[0](1)\n```\na"),
    ],
)
def test_without_its_targets_a_link_is_its_text_and_code_is_as_it_was(with_targets, without):
    assert without_link_targets(with_targets) == without

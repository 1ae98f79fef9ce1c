"""Built sites, in a folder and on a preview server."""

from pathlib import Path

from tests.support.web import served, words

LIVE = "https://docs.example.test"


def build(files, root="public"):
    for name, body in files.items():
        Path(root, name).parent.mkdir(parents=True, exist_ok=True)
        Path(root, name).write_text(body)


def document(name, *links, head="", body="", canonical=None):
    head += f'<link rel="canonical" href="{canonical}">' if canonical else ""
    anchors = "".join(f'\n<a href="{link}">go</a>' for link in links)
    return f"<!doctype html><title>{name}</title>{head}<body><p>{words(name, 220)}</p>{body}{anchors}"


def stub(target):
    return f'<!doctype html><title>Moved</title><meta http-equiv="refresh" content="0; url={target}">'


def sitemap(*urls):
    return "<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in urls) + "</urlset>"


def pages(files, under="/"):
    """The same files as a server's pages."""
    types = {".xml": "application/xml", ".css": "text/css", ".txt": "text/plain"}
    return {
        under + name.removesuffix("index.html"): served(body, types.get(Path(name).suffix, "text/html"))
        for name, body in files.items()
    }


def subjects(checked, check=None):
    return {one.subject for one in checked.findings if (one.check == check if check else one.severity == "error")}

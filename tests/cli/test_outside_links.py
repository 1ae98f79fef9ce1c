"""Links to other sites, in a check."""

import json
import ssl
from datetime import UTC, datetime
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import pickytui
from pickytui.engine.http.issuers import proven_intermediates
from pickytui.rules.mail_links import mail_trouble
from tests.support.builds import build, document, subjects
from tests.support.running import closed_port
from tests.support.web import html, moved, served

PEM = serialization.Encoding.PEM


def check(target="public", **options):
    return pickytui.check(target, check_external=True, delay=0, retries=0, **options)


def test_fragments_on_other_sites_are_tested_where_scripts_cannot_be_behind_them(picky, web):
    shell = served('<div id="root"></div><script src="/app.js"></script>', "text/html")
    outside = web.site({"/a": html("#tab", "/never", text='<b id="kept">A manual</b>'), "/app": shell})
    links = [outside / end for end in ("a#kept", "a#removed", "a#tab", "a#L10-L12", "app#any")]
    checked = check(web.site({"/": html(*links)}).url)
    assert subjects(checked) == {outside / "a#removed"} and sorted(outside.asked()) == ["/a", "/app"]
    assert any("tested, but not read" in line for line in checked.remarks)


@pytest.mark.parametrize("has_live_host", [False, True])
def test_dead_hosts_are_broken_links_only_if_another_answers(picky, web, has_live_host):
    dead = [f"http://dead{number}.localhost:{closed_port()}/" for number in range(5)]
    build({"index.html": document("home", *dead, *[web.site({"/": html()}).url] * has_live_host)})
    for _ in range(2):  # The second time, the live one is in the cache.
        checked = check(cache="links.json")
        assert (checked.exit_code, subjects(checked)) == ((1, set(dead)) if has_live_host else (3, set()))


@pytest.mark.parametrize("is_folder", [True, False])
def test_good_links_are_remembered_for_a_day(picky, web, is_folder):
    outside = web.site({"/a": html(text='<b id="x">x</b>'), "/b": html()})

    def run(*more):
        page = document("home", *(outside / end for end in ("a#x", "b", "gone", *more)))
        build({"index.html": page})
        outside.log.clear()
        checked = check("public" if is_folder else web.site({"/": served(page, "text/html")}).url, cache="links.json")
        return sorted(outside.asked()), len(checked.findings)

    assert [run(), run(), run("a#y")] == [(["/a", "/b", "/gone"], 1), (["/gone"], 1), (["/a", "/gone"], 2)]
    good = json.loads(Path("links.json").read_text())["good_links"]
    Path("links.json").write_text(json.dumps({"good_links": {url: at - 86_401 for url, at in good.items()}}))
    assert run() == (["/a", "/b", "/gone"], 1)
    Path("notes.txt").write_text("mine")
    assert "no cache" in picky.run("check", "public", "--check-external", "--cache", "notes.txt", code=2).err


def certificate(name, issuer=None, issuer_at=None):
    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={name}")
    signer, signers_key = (issuer[0].subject, issuer[1]) if issuer else (subject, key)
    span = datetime(2000, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)
    builder = x509.CertificateBuilder(signer, subject, key.public_key(), x509.random_serial_number(), *span)
    builder = builder.add_extension(x509.BasicConstraints("." not in name, None), critical=True)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
    if issuer_at:
        method, place = x509.oid.AuthorityInformationAccessOID.CA_ISSUERS, x509.UniformResourceIdentifier(issuer_at)
        builder = builder.add_extension(x509.AuthorityInformationAccess([x509.AccessDescription(method, place)]), False)
    return builder.sign(signers_key, hashes.SHA256()), key


@pytest.mark.parametrize("is_trusted", [True, False])
def test_a_missing_intermediate_is_fetched_and_a_strangers_root_is_not_trusted(picky, web, is_trusted):
    store, root = web.site(), certificate("root")
    middle = certificate("middle", root, store / "root")
    leaf, key = certificate("half.localhost", middle, store / "middle")
    for name, (one, _) in {"/middle": middle, "/root": root}.items():
        store.pages[name] = served(one.public_bytes(serialization.Encoding.DER), "application/pkix-cert")
    private = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    Path("leaf.pem").write_bytes(private + leaf.public_bytes(PEM))
    Path("root.pem").write_bytes((root if is_trusted else certificate("other"))[0].public_bytes(PEM))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("leaf.pem")
    outside = web.site({"/paper": html()}, host="half.localhost", tls=context)
    checked = check(web.site({"/": html(outside / "paper")}).url, ca_file="root.pem")
    assert (checked.exit_code, outside.asked()) == ((0, ["/paper"]) if is_trusted else (1, []))


@pytest.mark.parametrize(
    ("address", "is_sound"),
    [
        *((one, True) for one in ("a@b.test", "a@b.test,c%40d.test?cc=x", "?subject=Tides", "Ann%20<a@b.test>")),
        *((one, False) for one in ("", "desk", "desk@", "a@b.test,c", "{{email}}", "%7B%7Bname%7D%7D@b.test")),
    ],
)
def test_a_mail_link_needs_someone_to_reach(address, is_sound):
    assert (mail_trouble(f"mailto:{address}") is None) == is_sound


def test_an_authority_that_only_looks_issued_by_another_proves_nothing():
    root, forged = certificate("root"), certificate("own", certificate("\\ own"))
    middle = certificate("middle", root)

    def proven(*chain):
        encoded = [one.public_bytes(serialization.Encoding.DER) for one, _ in (*chain, root)]
        return proven_intermediates("a.test", encoded[:-1], encoded[-1:])

    no_authority = certificate("b.test", root)
    assert proven(certificate("a.test", middle), middle)
    assert not any(proven(certificate("a.test", issuer), issuer) for issuer in (forged, no_authority))


def test_a_remembered_page_is_read_when_a_new_fragment_is_redirected_to_it(picky, web):
    outside = web.site({"/p": html(text="Page"), "/r": moved("/p"), "/about-errors": html(title="404 Not Found")})
    build({"index.html": document("home", outside / "p", outside / "r#lost", outside / "about-errors")})
    assert [subjects(check(cache="links.json")) for _ in range(2)] == [{outside / "r#lost"}] * 2

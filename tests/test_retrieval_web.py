import gzip
import json
import socket
import threading

import pytest

from knowledge import addresses
from knowledge.addresses import FetchError, is_public
from knowledge.web import Web
from program.gather import gather
from program.researcher import Point, gate
from program.settings import Settings
from program.sources import read_documents, reread
from signatures.errors import InputError, NoSources
from signatures.runs import Request
from tests.scripted import scripted_models
from tests.sites import BREAD, TIDES, as_html, serving


@pytest.fixture
def site():
    with serving() as site:
        yield site


@pytest.fixture
def private():
    """A second loopback server, which nothing may reach unless the user names it."""
    with serving() as site:
        site.page("/tides.md", TIDES)
        yield site


def answer(name, task, context):
    if name == "WordQuery":
        return {"query": "Tide"}
    return {"note": f"In short: {task.excerpt}"}


def research(embedder, answer=answer, topic="Tides", must_cover=(), **values):
    settings = Settings(**values)
    runner = scripted_models(settings, answer).runner()
    return gather(Request(topic=topic, must_cover=must_cover), settings, embedder, runner)


def queries(site):
    return [request.query["srsearch"] for request in site.requests if "srsearch" in request.query]


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::1", "::", "fe80::1%1", "fc00::1", "fec0::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_private_addresses_are_known(address):
    assert not is_public(address)


def test_public_addresses_are_known():
    assert all(map(is_public, ["8.8.8.8", "2606:4700::1111", "64:ff9b::808:808"]))


def test_a_typed_url_is_read_in_its_declared_charset(site, settings):
    url = site.page("/cafe", "<p>Le café costs 3 € at the harbour.</p>".encode("cp1252"), "text/html; charset=cp1252")
    (document,) = read_documents([url], settings, print, web=False)
    assert [(span.source, span.text) for span in document.spans] == [(url, "Le café costs 3 € at the harbour.")]


def test_a_url_takes_a_selector_and_redirects_on_its_own_site(site, settings):
    site.routes["/old"] = 301, {"Location": site.page("/tides.md", TIDES, "text/plain")}, ""
    (document,) = read_documents([f"{site.url}/old#chapter=Tide tables"], settings, print)
    assert {span.heading for span in document.spans} == {"Tide tables"}


def test_a_redirect_to_a_private_address_is_not_followed(site, private, settings):
    site.routes["/away"] = 302, {"Location": f"{private.url}/tides.md"}, ""
    with pytest.raises(InputError, match="private address"):
        read_documents([f"{site.url}/away"], settings, print)
    assert not private.requests


def test_a_password_never_reaches_a_citation(site, settings):
    with pytest.raises(InputError, match="password") as refusal:
        read_documents([site.page("/tides.md", TIDES).replace("//", "//me:hunter2@")], settings, print)
    assert "hunter2" not in str(refusal.value)


def test_the_service_may_not_name_a_private_address(private):
    with pytest.raises(InputError, match="private address"):
        read_documents([f"{private.url}/tides.md"], Settings(private_urls=False), print)
    assert not private.requests


def test_the_address_that_was_checked_is_the_one_connected_to(site, monkeypatch):
    """A second look-up could be answered with a private address, so there must be none."""
    asked, real = [], socket.getaddrinfo

    def look_up(host, port, *args, **kwargs):
        asked.append(host)
        return real("127.0.0.1", port, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(addresses, "is_public", lambda address: True)
    site.page("/tides.md", TIDES)
    Web(5, 10**6, None).fetch(f"http://pages.test:{site.server_port}/tides.md")
    assert asked.count("pages.test") == 1
    assert site.requests[0].headers["Host"] == f"pages.test:{site.server_port}"


def test_no_web_refuses_a_url_without_looking_it_up(settings, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **kwargs: 1 / 0)
    with pytest.raises(InputError, match="--no-web"):
        read_documents(["https://pages.test/tides"], settings, print, web=False)


@pytest.mark.parametrize(
    ("route", "message"),
    [
        ((404, {}, ""), "404 Not Found"),
        ((200, {}, "x" * 2000), "larger than 1,000 bytes"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b"x" * 10**5)), "larger than"),
        ((302, {"Location": "/page"}, ""), "redirects more than"),
        ((302, {"Location": "ftp://127.0.0.1/page"}, ""), "not a valid http"),
        ((302, {"Location": "http://[bad"}, ""), "not valid"),
    ],
)
def test_a_bad_reply_gets_a_clear_message(site, route, message):
    site.routes["/page"] = route
    with pytest.raises(FetchError, match=message):
        Web(5, 1000, None, [site.url]).fetch(f"{site.url}/page")


def test_a_server_that_hangs_is_given_up(site):
    done = threading.Event()
    site.routes["/slow"] = lambda request: done.wait(10) and (200, {}, "")
    with pytest.raises(FetchError, match=r"over 0\.2 s"):
        Web(0.2, 1000, None, [site.url]).fetch(f"{site.url}/slow")
    done.set()


def test_wikipedia_pages_are_the_evidence_and_notes_are_not(site, embedder):
    articles = {"Tide (disambiguation)": as_html(TIDES), "Bread": as_html(BREAD), "Ocean tide": as_html(TIDES)}
    url = site.wikipedia({"Tides": ["Gone", *articles]}, articles)
    material = research(embedder, wikipedia_url=url, contact="me@pages.test", must_cover=["our secret plan"])
    page = f"{site.url}/wiki/Ocean_tide"
    assert [(source.location, source.origin) for source in material.sources] == [(page, "web")]
    assert material.notes.count(page) >= 5
    assert all(span.text in TIDES for span in material.spans)
    assert len(material.skipped) == 2
    assert all(r.headers["User-Agent"].startswith("Lessonproof/1 (me@pages.test)") for r in site.requests)
    assert not any("secret" in request.path for request in site.requests)
    assert [page.hash for page in reread(material.sources, Settings(wikipedia_url=url))] == [material.sources[0].hash]


def test_a_failed_query_is_followed_by_another(site, embedder):
    url = site.wikipedia({"Tide": ["Tide"]}, {"Tide": as_html(TIDES)})
    assert research(embedder, wikipedia_url=url).sources
    assert queries(site) == ["Tides", "Tide"]


def test_three_different_queries_then_no_sources(site, embedder):
    url = site.wikipedia({"Tides": ["Tide"]}, {"Tide": as_html(TIDES)})

    def terse(name, task, context):
        return {"query": "tides"} if name == "WordQuery" else {"note": f"Tides {task.id}."}

    with pytest.raises(NoSources, match=r"500 characters.*--source"):
        research(embedder, terse, wikipedia_url=url)
    assert len({query.casefold() for query in queries(site)}) == len(queries(site)) == 3


def test_the_gate(embedder):
    def points(text, url="http://pages.test"):
        return [Point(line, url) for line in text.splitlines() if len(line) > 50]

    assert gate("Tides", points(TIDES), embedder) is None
    assert "5 points" in gate("Tides", points(TIDES)[:4] * 2, embedder)
    assert "URL" in gate("Tides", points(TIDES, ""), embedder)
    assert "not about" in gate("Sourdough bread", points(TIDES), embedder)


def test_a_busy_wikipedia_is_waited_for_within_the_cap(site, embedder):
    url = site.wikipedia({"Tides": ["Tide"]}, {"Tide": as_html(TIDES)})
    api = site.routes["/w/api.php"]
    site.routes["/w/api.php"] = lambda r: api(r) if len(site.requests) > 1 else (429, {"Retry-After": "0"}, "")
    assert research(embedder, wikipedia_url=url).sources
    site.routes["/w/api.php"] = 429, {"Retry-After": "3600"}, ""
    with pytest.raises(NoSources, match="429"):
        research(embedder, wikipedia_url=url)


@pytest.mark.parametrize("body", ["<html>", "[]", {"query": {"search": 3}}, {"error": {"info": "Search is down."}}])
def test_a_broken_search_ends_as_no_sources(site, embedder, body):
    site.routes["/w/api.php"] = 200, {}, body
    with pytest.raises(NoSources, match="Wikipedia could not be searched"):
        research(embedder, wikipedia_url=f"{site.url}/w/api.php")


def test_serper_results_obey_robots_and_the_address_guard(site, private, embedder, monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", "key-123")
    site.page("/robots.txt", "User-agent: *\nDisallow: /closed/*", "text/plain")
    site.routes["/hop"] = 302, {"Location": "/closed/tides.md"}, ""
    links = [f"{private.url}/tides.md", site.page("/closed/tides.md", TIDES), f"{site.url}/hop"]
    links.append(site.page("/open.md", TIDES))
    site.routes["/search"] = 200, {}, {"organic": [{"title": "Tides", "link": link} for link in links]}
    material = research(embedder, serper_url=f"{site.url}/search")
    search, *others = site.requests
    assert [source.location for source in material.sources] == [links[-1]]
    assert (search.command, search.headers["X-API-KEY"], json.loads(search.body)["q"]) == ("POST", "key-123", "Tides")
    assert [request.route for request in others] == ["/robots.txt", "/hop", "/open.md"]
    assert not any("X-API-KEY" in request.headers for request in others)
    assert not private.requests


def test_a_refused_serper_key_is_named_but_not_shown(site, embedder, monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", "key-123")
    site.routes["/search"] = 403, {}, {"message": "Unauthorized.", "statusCode": 403}
    with pytest.raises(InputError, match="SERPER_API_KEY") as refusal:
        research(embedder, serper_url=f"{site.url}/search")
    assert "key-123" not in str(refusal.value)


def test_no_web_sends_nothing(site, embedder):
    settings = Settings(wikipedia_url=site.wikipedia({}, {}))
    with pytest.raises(NoSources, match="--source"):
        gather(Request(topic="Tides", web=False), settings, embedder, scripted_models(settings, answer).runner())
    assert not site.requests

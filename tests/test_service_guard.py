import socket

import pytest
from click.testing import CliRunner
from pydantic import SecretStr

import cli
from delivery.service import guard, uploads
from tests.bench import SOURCE, TOPIC, Bench
from tests.serving import serve
from tests.sites import serving


@pytest.fixture
def bench(settings, embedder):
    return Bench(settings, embedder)


@pytest.fixture
def client(bench):
    with serve(bench.studio, web=True) as client:
        yield client


def test_only_this_machines_own_pages_may_use_it(client):
    port = client.base_url.port
    for headers in (
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "elsewhere.example", "Origin": "http://elsewhere.example"},
        {"Host": "localhost.elsewhere.example"},
        {"Host": "["},
    ):
        assert client.post("/runs", json={"topic": TOPIC}, headers=headers).status_code == 403
        assert client.get("/runs", headers=headers).status_code == 403
    assert client.get("/runs", headers={"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}).json() == []
    linked = client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert linked.status_code == 200 and "frame-ancestors 'none'" in linked.headers["Content-Security-Policy"]


def test_a_token_guards_every_route(bench):
    bench.studio.settings.token = SecretStr("open sesame")
    with serve(bench.studio) as client:
        for path in ("/", "/health", "/runs", "/docs", "/openapi.json"):
            assert client.get(path).status_code == 401
            assert client.get(path, headers={"Authorization": b"Bearer \xe9"}).status_code == 401
            assert client.get(path, headers={"Authorization": "Bearer open sesame", "Host": "school"}).is_success
        assert client.post("/sign-in", json={"token": "wrong"}).status_code == 401
        assert "sesame" not in client.post("/sign-in", json={"token": "open sesame"}).headers["Set-Cookie"]
        assert client.get("/runs").status_code == 200
        assert client.post("/runs", json={"topic": TOPIC}, headers={"Origin": "http://other"}).status_code == 403


def test_serve_refuses_an_open_address_without_a_token_and_a_port_in_use():
    refused = CliRunner().invoke(cli.cli, ["serve", "--host", "0.0.0.0"])
    assert refused.exit_code == 2 and "LESSONPROOF_TOKEN" in refused.stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = CliRunner().invoke(cli.cli, ["serve", "--port", str(taken.getsockname()[1])])
    assert refused.exit_code == 2 and "another --port" in refused.stderr


def test_a_request_names_no_file_on_the_server(client, bench, home):
    upload = client.post("/sources", files={"file": ("../../.a#chapter=b.md", SOURCE)}).json()
    assert list(home.rglob("*.md")) == [home / "uploads" / upload["id"] / "a_chapter_b.md"]
    escape = f"{upload['id']}#chapter=/../../../../tanks.md"
    for source in (str(bench.source), "tanks.md", f"file://{bench.source}", "bundled:rag.md", "..", escape, "0" * 24):
        assert client.post("/generate", json={"topic": TOPIC, "sources": [source]}).status_code == 400
        assert client.post("/check", json={"lesson": "Tanks.", "sources": [source]}).status_code == 400
    for field in ("out", "model"):
        assert client.post("/generate", json={"topic": TOPIC, field: str(bench.out)}).status_code == 422
    assert not bench.calls


def test_a_source_reaches_no_private_address(client):
    with serving() as site:
        url = site.page("/tanks.md", SOURCE)
        for source in (url, url.replace("127.0.0.1", "localhost")):
            assert client.post("/generate", json={"topic": TOPIC, "sources": [source]}).status_code == 400
            assert client.post("/check", json={"lesson": "Tanks.", "sources": [source]}).status_code == 400
        assert not site.requests


def test_bad_or_oversized_input_gets_one_message(client, monkeypatch):
    monkeypatch.setattr(guard, "MAX_BODY_BYTES", 1000)
    monkeypatch.setattr(uploads, "MAX_FILE_BYTES", 100)
    monkeypatch.setattr(uploads, "MAX_STORED_BYTES", 10)
    as_json = {"Content-Type": "application/json"}
    for status, words, path, options in (
        (400, "blank", "/generate", {"json": {"topic": " "}}),
        (422, "topic", "/generate", {"json": {}}),
        (422, "topic", "/generate", {"content": rb'{"topic": "\ud800"}', "headers": as_json}),
        (422, "must be JSON", "/generate", {"content": "{", "headers": as_json}),
        (422, "must be JSON", "/generate", {"data": {"topic": TOPIC}}),
        (413, "limit", "/generate", {"json": {"topic": "x" * 2000}}),
        (413, "limit", "/generate", {"content": iter([b" " * 2000]), "headers": as_json}),
        (413, "limit", "/sources", {"files": {"file": ("a.md", SOURCE)}}),
        (415, ".pdf", "/sources", {"files": {"file": ("a.exe", "x")}}),
        (400, "empty", "/sources", {"files": {"file": ("a.md", "")}}),
        (507, "full", "/sources", {"files": {"file": ("a.md", "x" * 20)}}),
        (404, "no run", "/runs/nothing/cancel", {}),
    ):
        reply = client.post(path, **options)
        assert (reply.status_code, words in reply.json()["detail"]) == (status, True), reply.text

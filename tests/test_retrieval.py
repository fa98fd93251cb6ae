import json
import random
import socket
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from cli import cli
from knowledge import parsed
from knowledge.coverage import key_words
from knowledge.documents import read_text
from knowledge.embedding import Embedder
from knowledge.hub import model_folder
from knowledge.index import Index
from knowledge.library import Library
from knowledge.narrow import MAX_SPANS
from knowledge.passages import cut
from program.gather import gather
from program.settings import Settings
from program.sources import read_documents, reread
from signatures.errors import InputError, NoSources
from signatures.runs import Request
from tests.scripted import scripted_models
from tests.sites import BREAD, TIDES, serving

SPANISH = """# Las mareas

Las mareas son la subida y la bajada del mar en la costa. La Luna atrae el agua de los océanos y por eso el nivel
cambia dos veces cada día. Los marineros siempre preparan sus viajes con una tabla que les dice cuándo sube el agua.
"""


class WordEmbedder:
    """Counts words instead of running a model, so that tests of the index are quick. Records what it embeds."""

    model_name = "words"

    def __init__(self):
        self.embedded = []

    def encode(self, texts):
        self.embedded += texts
        vectors = np.zeros((len(texts), 256), dtype=np.float32)
        for row, text in enumerate(texts):
            for word in text.lower().split():
                vectors[row, zlib.crc32(word.strip(".,").encode()) % 256] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def write(name, text):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return str(path)


def book(chapters=60):
    """Each chapter is about a made-up word of its own."""
    return "\n\n".join(
        f"## About zorb{c}\n\n" + "\n\n".join(f"The zorb{c} stands beside zorb{c} number {n}." for n in range(30))
        for c in range(chapters)
    )


@pytest.fixture
def notices():
    return []


@pytest.fixture
def run(settings, embedder, notices):
    def run(topic, *sources, embedder=embedder, capable=False, settings=settings, **fields):
        models = scripted_models(settings, lambda *_: pytest.fail("Gathering documents needs no model."), capable)
        runner = models.runner(lambda event: notices.append(getattr(event, "text", "")))
        return gather(Request(topic=topic, sources=sources, web=False, **fields), settings, embedder, runner)

    return run


@pytest.fixture
def knowledge(embedder, monkeypatch):
    monkeypatch.setattr("knowledge.embedding.Embedder", lambda name: embedder)
    return lambda *arguments: CliRunner().invoke(cli, ["knowledge", *arguments])


def names(material):
    return [source.name for source in material.sources]


def test_embeddings_are_unit_float32_rows(embedder):
    vectors = embedder.encode(["The tide is high.", "The sea has risen.", "Knead the dough."])
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-4)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2]
    assert embedder.encode([]).shape == (0, vectors.shape[1])


def test_a_cached_model_opens_no_connection(embedder, monkeypatch, capfd):
    expected = embedder.encode(["The tide is high."])
    capfd.readouterr()
    for name in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *args, **kwargs: pytest.fail("It used the network."))
    assert np.allclose(Embedder(embedder.model_name).encode(["The tide is high."]), expected, atol=1e-5)
    assert capfd.readouterr() == ("", "")


def test_a_model_is_a_folder_or_a_hub_id(tmp_path):
    assert model_folder(str(tmp_path)) == tmp_path
    with pytest.raises(InputError, match="neither a folder"):
        model_folder(str(tmp_path / "gone"))


@pytest.mark.parametrize(
    ("topic", "words"),
    [("An introduction to how tides work", ["tides"]), ("What is work?", ["work"]), ("Key ideas of chapter 3", [])],
)
def test_key_words_name_the_subject(topic, words):
    assert key_words(topic) == words


def test_the_bundled_reference_serves_only_its_own_topic(run, settings):
    material = run("Introduction to RAG (Retrieval-Augmented Generation)")
    assert [(source.location, source.origin) for source in material.sources] == [("bundled:rag.md", "bundled")]
    assert reread(material.sources, settings)[0].spans == material.spans
    for topic in ("Fine-tuning language models", "What is a system prompt?", "Image generation", "Tides"):
        with pytest.raises(NoSources, match="--source"):
            run(topic)


def test_a_small_source_is_passed_whole_even_for_a_loose_topic(run):
    path = write("a.md", TIDES)
    for topic in ("Why the sea goes in and out", "Chapter 2"):
        assert [span.text for span in run(topic, path).spans] == [span.text for span in read_text(TIDES, "").spans]
    with pytest.raises(NoSources, match=r"a\.md.*--source"):
        run("Compound interest", path)


def test_a_folder_gives_its_relevant_documents_and_reports_bad_ones(run, notices):
    for name, text in {"sea.md": TIDES, "copy.md": TIDES, "bread.md": BREAD, "empty.md": "", "es.md": SPANISH}.items():
        write(f"docs/{name}", text)
    material = run("Tides", "docs")
    assert names(material) == ["copy.md"]
    assert any("empty.md" in reason for reason in material.skipped)
    assert any("empty.md" in notice for notice in notices)
    assert names(run("Tides", "docs", must_cover=["sourdough bread"])) == ["bread.md", "copy.md"]


def test_known_documents_are_used_without_a_search(settings, embedder):
    documents = read_documents([write("a.md", TIDES)], settings, print)
    runner = scripted_models(settings, None).runner()
    material = gather(Request(topic="Tides"), settings, embedder, runner, (documents, "web"))
    assert (material.spans, material.sources[0].origin) == (documents[0].spans, "web")


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name.")
def test_a_path_that_is_not_utf8_is_skipped_with_the_cause(settings, notices):
    write("docs/caf\udce9.md", BREAD)
    write("docs/a.md", TIDES)
    assert [document.name for document in read_documents(["docs"], settings, notices.append)] == ["a.md"]
    assert "not valid UTF-8" in notices[0]


def test_another_language_needs_a_capable_model(run):
    spanish = write("es.md", SPANISH)
    for topic, path in [("Tides", spanish), ("Приливы и отливы", write("en.md", TIDES))]:
        with pytest.raises(InputError, match="not in English"):
            run(topic, path)
        assert not run(topic, path, capable=True).english


def test_a_large_source_gives_whole_sections_points_and_definitions(run):
    text = book().replace("zorb7 number 3.", "zorb7 and a quibble.")
    path = write("book.md", text + "\n\n## Terms\n\nA **quibble** is a small bell.\n\nA **frond** is a leaf.")
    spans = run("zorb7", path, embedder=WordEmbedder(), must_cover=["zorb41"]).spans
    assert len(spans) <= MAX_SPANS
    assert [span.order for span in spans] == sorted(span.order for span in spans)
    assert [sum(span.heading == f"About zorb{n}" for span in spans) for n in (7, 41)] == [30, 30]
    assert [span.text for span in spans if span.heading == "Terms"] == ["A quibble is a small bell."]


def test_a_large_source_is_parsed_and_embedded_once(run, monkeypatch):
    path, words = write("book.md", book()), WordEmbedder()
    first = run("zorb7", path, embedder=words)
    words.embedded.clear()
    with monkeypatch.context() as patch:
        patch.setattr(parsed, "read_bytes", lambda *_: pytest.fail("It was parsed again."))
        assert run("zorb7", path, embedder=words) == first
    assert set(words.embedded) == {"zorb7"}
    write("book.md", book().replace("zorb7 number 3.", "zorb7 at dawn."))
    assert any("at dawn" in span.text for span in run("zorb7", path, embedder=words).spans)
    assert 1 <= len(set(words.embedded) - {"zorb7"}) <= 2
    with pytest.raises(NoSources):  # a one-off source never joins the library
        run("zorb7", embedder=words)


def test_an_insertion_changes_few_passages_even_without_headings():
    chance = random.Random(1)
    lines = [f"Crate {n} holds {chance.randrange(999)} ripe pears." for n in range(1000)]
    before, after = (
        {passage.text for passage in cut(read_text("\n\n".join(text), "a"), 150)}
        for text in (lines, ["One more line stands first here.", *lines])
    )
    assert len(after - before) < len(after) / 5


def test_the_library_follows_its_files(run, knowledge, notices, settings):
    sea, _ = write("a/notes.md", TIDES), write("b/notes.md", BREAD)
    assert knowledge("add", "a", "b").exit_code == 0
    assert "Embedded 0 of" in knowledge("add", sea).stderr
    assert [(s.location, s.origin) for s in run("Tides").sources] == [(sea, "library")]
    with pytest.raises(NoSources):
        run("Tidal power stations")

    write(sea, TIDES.replace("twice a month", "every two weeks"))
    material = run("Tides")
    assert any("every two weeks" in span.text for span in material.spans)
    assert reread(material.sources, settings)[0].spans == material.spans

    Path(sea).unlink()
    assert "(missing)" in knowledge("list").stdout
    assert run("Sourdough bread").sources
    assert any("no longer on disk" in notice for notice in notices)
    with pytest.raises(InputError, match="no longer on disk"):
        reread(material.sources, settings)

    assert knowledge("remove", "a", "unknown.md").exit_code == 2
    assert knowledge("remove", "a", "b/notes.md").stdout.count("Removed") == 2
    assert knowledge("list").stdout == ""
    with pytest.raises(NoSources):
        run("Sourdough bread")


def test_a_library_page_needs_no_network(run, knowledge):
    with serving() as site:
        url = site.page("/tides.md", TIDES)
        knowledge("add", url)
        assert names(run("Tides")) == [url]
        assert len(site.requests) == 1


@pytest.mark.parametrize(("text", "message"), [('{"format": 2}', "newer"), ("{", "damaged"), ("[]", "damaged")])
def test_a_list_that_cannot_be_read_is_not_overwritten(knowledge, home, text, message):
    path = Path(write(home / "library.json", text))
    assert message in knowledge("add", write("a.md", TIDES)).stderr
    assert path.read_text() == text


@pytest.mark.parametrize("file", ["chroma.sqlite3", "*/header.bin"])
def test_a_damaged_index_is_rebuilt_with_one_notice(run, home, notices, knowledge, file):
    knowledge("add", write("a.md", TIDES))
    next((home / "index" / "library").glob(file)).write_bytes(b"damaged" * 1000)
    assert names(run("Tides")) == names(run("Tides")) == ["a.md"]
    assert sum("rebuilt" in notice for notice in notices) == 1


def test_a_chroma_server_that_is_down_is_named(run, closed_url):
    with pytest.raises(InputError, match="LESSONPROOF_CHROMA_URL"):
        run("RAG", settings=Settings(chroma_url=closed_url))


ADD = """
import sys
from pathlib import Path
from tests.test_retrieval import Index, Library, Settings, WordEmbedder, cut, read_documents
documents = read_documents(sys.argv[1:], Settings(), print)
Library(Settings().home).add(documents)
print(Index(Path("index"), WordEmbedder()).update([p for document in documents for p in cut(document, 150)]))
"""


def test_two_processes_share_the_library_and_the_index(settings, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    shared, own = write("book.md", book(5)), [write("a.md", TIDES), write("b.md", BREAD)]
    processes = [subprocess.Popen([sys.executable, "-c", ADD, shared, path], stdout=subprocess.PIPE) for path in own]
    embedded = sum(json.loads(process.communicate()[0]) for process in processes)
    passages = [p for document in read_documents([shared, *own], settings, print) for p in cut(document, 150)]
    assert embedded == len(passages)
    assert Index(Path("index"), WordEmbedder()).update(passages) == 0
    assert len(Library(settings.home).entries()) == 3

"""Web research: search, read, take notes, and let a gate in code decide whether that was enough."""

from collections.abc import Callable
from dataclasses import dataclass

import dspy

from knowledge.addresses import FetchError
from knowledge.coverage import key_words, measure
from knowledge.embedding import Embedder
from knowledge.passages import cut, rank
from knowledge.web_search import Serper, Wikipedia
from program.models.runner import Runner
from program.settings import Settings, secret
from program.sources import wikipedia
from signatures.errors import InputError, NoSources
from signatures.events import Notice
from signatures.research import NoteTask, QueryTask, TakeNotes, WordQuery
from signatures.sources import Document

QUERIES = 3
FEW_WORDS = r"[^ \n:]+( [^ \n:]+){0,3}"
# Pages that are kept for one query.
PAGES = 2
# A longer page is judged by its beginning, so that no search result costs minutes.
PAGE_PASSAGES = 300
NOTES = 8
EXCERPT_WORDS = 60
MIN_CHARACTERS = 500
MIN_POINTS = 5
MIN_RELEVANCE = 0.3


@dataclass(frozen=True)
class Point:
    text: str
    url: str


@dataclass(frozen=True)
class Research:
    documents: list[Document]
    """The fetched pages. They are the evidence; the notes never are."""
    notes: str


def gate(topic: str, points: list[Point], embedder: Embedder) -> str | None:
    """Why these notes are not enough, or None if they are."""
    texts = list(dict.fromkeys(point.text for point in points))
    if len(texts) < MIN_POINTS:
        return f"the notes have fewer than {MIN_POINTS} points"
    if sum(map(len, texts)) <= MIN_CHARACTERS:
        return f"the notes are not over {MIN_CHARACTERS} characters"
    if not any(point.url for point in points):
        return "the notes have no URL"
    subject, notes = embedder.encode([topic, " ".join(texts)])
    return None if subject @ notes >= MIN_RELEVANCE else "the notes are not about the topic"


class Researcher(dspy.Module):
    def __init__(self, settings: Settings, embedder: Embedder) -> None:
        super().__init__()
        self.settings, self.embedder = settings, embedder
        self.word_query = dspy.Predict(WordQuery)
        self.take_notes = dspy.Predict(TakeNotes)

    def forward(self, topic: str, runner: Runner, skip: Callable[[str], None]) -> Research:
        """Raises NoSources, whose message is a clause that says why."""
        settings = self.settings
        reader = wikipedia(settings, pause=runner.pause)
        key = secret("SERPER_API_KEY")
        service = Serper(reader.web, settings.serper_url, settings.max_wait, runner.pause, key) if key else reader
        tried: list[str] = []
        seen: set[str] = set()
        documents: list[Document] = []
        failure = "no page covered it"
        while len(tried) < QUERIES:
            tried.append(self.next_query(topic, tried, runner) if tried else topic)
            runner.emit(Notice(text=f"Searching {service.name} for “{tried[-1]}”."))
            try:
                urls = [url for url in dict.fromkeys(service.search(tried[-1])) if url not in seen]
            except FetchError as error:
                raise NoSources(f"{service.name} could not be searched: {error}") from None
            # Pages that were too thin alone may be enough together.
            if pages := self.read(topic, urls, reader, seen, runner, skip):
                documents += pages
                points = self.notes(topic, documents, runner)
                failure = gate(topic, points, self.embedder) or ""
                if not failure:
                    notes = "\n".join(f"- {point.text} ({point.url})" for point in points)
                    runner.emit(Notice(text=f"Research notes, which are not evidence:\n{notes}"))
                    return Research(documents, notes)
        raise NoSources(f"{QUERIES} searches of {service.name} were not enough: {failure}")

    def next_query(self, topic: str, tried: list[str], runner: Runner) -> str:
        """The topic's key words, then a model's wording. It sees only the topic, so nothing else reaches a query."""
        subject = " ".join(key_words(topic)) or topic
        known = {query.casefold() for query in tried}
        if subject.casefold() not in known:
            return subject
        task = QueryTask(id=f"query{len(tried)}", topic=topic, tried=tried, form=FEW_WORDS, max_tokens=24)
        results = runner.ask("researcher", self.word_query, [task], optional=True)
        worded = [" ".join(result.query.replace('"', " ").split())[:200] for result in results]
        options = [*worded, f"{subject} overview", f"{subject} definition"]
        return next(query for query in options if query and query.casefold() not in known)

    def read(
        self,
        topic: str,
        urls: list[str],
        reader: Wikipedia,
        seen: set[str],
        runner: Runner,
        skip: Callable[[str], None],
    ) -> list[Document]:
        """The first pages that cover the topic."""
        pages: list[Document] = []
        for url in urls:
            runner.pause(0)
            seen.add(url)
            try:
                page = reader.read(url)
            except InputError as error:
                skip(str(error))
                continue
            passages = cut(page, self.settings.chunk_words)
            if len(passages) > PAGE_PASSAGES:
                passages = passages[:PAGE_PASSAGES]
                page = page.model_copy(update={"spans": page.spans[: passages[-1].end]})
            (hits,) = rank(passages, [topic], len(passages), self.embedder)
            if page.hash not in seen and any(coverage.covers for coverage in measure(topic, [page], hits)):
                pages.append(page)
            seen.add(page.hash)
            if len(pages) == PAGES:
                break
        return pages

    def notes(self, topic: str, documents: list[Document], runner: Runner) -> list[Point]:
        """One point for each of the best excerpts. Code adds the URL, so a model cannot invent one."""
        passages = [passage for document in documents for passage in cut(document, self.settings.chunk_words)]
        (hits,) = rank(passages, [topic], NOTES, self.embedder)
        spans = {document.location: document.spans for document in documents}
        openings: list[Point] = []
        rest: list[Point] = []
        for passage in (hit.passage for hit in hits):
            texts = [span.text for span in spans[passage.location][passage.start : passage.end] if span.is_evidence]
            for n in range(0, len(texts), 2):
                (rest if n else openings).append(Point(" ".join(texts[n : n + 2]), passage.location))
        # A short page has few passages, so their later sentences are used too.
        excerpts = {f"note{n}": point for n, point in enumerate([*openings, *rest][:NOTES])}
        tasks = [
            NoteTask(id=id, excerpt=" ".join(point.text.split()[:EXCERPT_WORDS]), form=r"[^\n]+", max_tokens=64)
            for id, point in excerpts.items()
        ]
        results = runner.ask("summarizer", self.take_notes, tasks, optional=True, topic=topic)
        points = (Point(" ".join(result.note.split()), excerpts[result.id].url) for result in results)
        return [point for point in points if point.text]

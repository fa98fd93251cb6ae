"""Finds what a run may teach from: the given sources, else the library and bundled references, else the web."""

import os
from typing import TYPE_CHECKING

from knowledge.coverage import Coverage, key_words, measure, stems
from knowledge.documents import distinct_names
from knowledge.embedding import Embedder
from knowledge.index import Index
from knowledge.language import is_english
from knowledge.narrow import MAX_SPANS, narrow
from knowledge.passages import Hit, cut, rank
from program.settings import Settings
from program.sources import BUNDLED, read_bundled, read_documents, read_library, reread
from signatures.errors import InputError, NoSources
from signatures.events import Emit, Event, Notice
from signatures.runs import Request
from signatures.sources import Document, Material, SourceRef, Span

if TYPE_CHECKING:
    from program.models.runner import Runner

__all__ = ["gather", "library_index", "read_documents", "reread"]

ADVICE = "Name a document with --source PATH_OR_URL, or keep it for later runs with `lessonproof knowledge add PATH`."
# Of documents that nobody named, only those that score this close to the best are used.
MARGIN = 0.08
MAX_DOCUMENTS = 4
# Documents are compared on more passages than a lesson is given.
SURVEY = 5


def gather(
    request: Request,
    settings: Settings,
    embedder: Embedder,
    runner: "Runner",
    known: tuple[list[Document], str] | None = None,
) -> Material:
    """Raises NoSources when nothing covers the topic, and InputError for a source or language that we cannot use.

    `known` is a lesson's documents from `reread`, with their origin. They are only narrowed, not searched for again.
    """
    gatherer = _Gatherer(request, settings, embedder, runner)
    if known:
        documents, origin = known
        return gatherer.material(documents, origin)
    return gatherer.given() if request.sources else gatherer.library() or gatherer.web()


def library_index(settings: Settings, embedder: Embedder, emit: Emit) -> Index:
    return Index(settings.home / "index" / "library", embedder, emit, settings.chroma_url)


class _Gatherer:
    def __init__(self, request: Request, settings: Settings, embedder: Embedder, runner: "Runner") -> None:
        self.request, self.settings, self.embedder, self.runner = request, settings, embedder, runner
        self.topic = request.topic
        self.skipped: list[str] = []
        self.english_topic = is_english(self.topic)
        if not self.english_topic:
            self.require_capable("The topic")

    def given(self) -> Material:
        documents = _unique(read_documents(self.request.sources, self.settings, self.skip, self.request.web))
        # The embedding model knows English only, so it cannot say that other material is off the topic.
        # And a topic such as "Chapter 3" leaves the subject to the source.
        if not (self.english_topic and any(map(_is_english, documents)) and key_words(self.topic)):
            return self.material(documents, "given")
        found = [coverage for coverage in self.survey(self.topic, documents, "given") if coverage.touches]
        if not found:
            names = documents[0].name if len(documents) == 1 else f"any of the {len(documents)} documents given"
            raise NoSources(
                f"Nothing about “{self.topic}” was found in {names}. Word the topic as the source does, "
                "or name a document that covers it with --source PATH_OR_URL."
            )
        by_name = not any(os.path.isdir(os.path.expanduser(spec)) for spec in self.request.sources)
        found = [coverage for coverage in found if _is_english(coverage.document) or by_name or self.capable()] or found
        wanted = [coverage.document for coverage in found] if by_name else _best(found)
        kept = {document.location for document in wanted + self.for_points(documents, "given")}
        for document in documents:
            if by_name and document.location not in kept:
                self.skip(f"{document.name} says too little about this topic.")
        return self.material([document for document in documents if document.location in kept], "given")

    def library(self) -> Material | None:
        own = _unique(read_library(self.settings, self.skip))
        # A bundled reference explains side terms too, but only as far as its own subject needs them.
        subject = stems(" ".join(key_words(self.topic)))
        bundled = [document for document in read_bundled() if subject & stems(document.title)]
        found = self.survey(self.topic, own + bundled, "library")
        best = _best([coverage for coverage in found if coverage.covers and self.usable(coverage.document)])
        # People stand behind their own documents, so those win over ours.
        if chosen := [document for document in best if not document.location.startswith(BUNDLED)]:
            return self.material(distinct_names(_unique(chosen + self.for_points(own, "library"))), "library")
        return self.material(best, "bundled") if best else None

    def web(self) -> Material:
        lacking = f"Neither the library nor a bundled reference covers “{self.topic}”"
        if not self.request.web:
            raise NoSources(f"{lacking}, and web research is off. {ADVICE}")
        from program.researcher import Researcher

        try:
            research = Researcher(self.settings, self.embedder)(topic=self.topic, runner=self.runner, skip=self.skip)
        except NoSources as error:
            raise NoSources(f"{lacking}, and {error}. {ADVICE}") from None
        return self.material(research.documents, "web", research.notes)

    def survey(self, subject: str, documents: list[Document], origin: str) -> list[Coverage]:
        (hits,) = self.search(documents, origin, [subject], SURVEY * self.settings.top_k)
        return measure(subject, documents, hits)

    def for_points(self, documents: list[Document], origin: str) -> list[Document]:
        """The best document for each point that the lesson must cover."""
        points = self.request.must_cover if len(documents) > 1 else []
        surveys = [self.survey(point, documents, origin) for point in points]
        return [found[0].document for found in surveys if found and found[0].covers]

    def material(self, documents: list[Document], origin: str, notes: str = "") -> Material:
        if not any(map(_is_english, documents)):
            self.require_capable(documents[0].name)
        documents = [document for document in documents if self.usable(document)]
        for gap in (gap for document in documents for gap in document.gaps):
            self.skip(gap)
        spans = self.spans(documents, origin)
        used = {span.source for span in spans}
        if not any(span.is_evidence for span in spans):
            raise NoSources(f"The sources hold only objectives or exercises, and no facts to teach. {ADVICE}")
        sources = [
            SourceRef(name=document.name, location=document.location, hash=document.hash, origin=origin)
            for document in documents
            if document.name in used
        ]
        self.runner.emit(Notice(text=f"Teaching from {', '.join(source.name for source in sources)} ({origin})."))
        english = self.english_topic and all(map(_is_english, documents))
        return Material(spans=spans, sources=sources, skipped=self.skipped, notes=notes, english=english)

    def spans(self, documents: list[Document], origin: str) -> list[Span]:
        spans = [span for document in documents for span in document.spans]
        if len(spans) <= MAX_SPANS:
            return spans
        if not key_words(self.topic):
            text = f"The topic names no subject, so only the first {MAX_SPANS} of {len(spans):,} sentences are used."
            self.emit(Notice(text=text))
            return spans[:MAX_SPANS]
        hits, *points = self.search(documents, origin, [self.topic, *self.request.must_cover], self.settings.top_k)
        return narrow(documents, hits, points)

    def search(self, documents: list[Document], origin: str, queries: list[str], limit: int) -> list[list[Hit]]:
        passages = [passage for document in documents for passage in cut(document, self.settings.chunk_words)]
        if origin == "library":
            return library_index(self.settings, self.embedder, self.emit).search(passages, queries, limit)
        if origin == "given" and sum(len(document.spans) for document in documents) > MAX_SPANS:
            # One-off sources have an index of their own, always on this machine, which the library never reads.
            index = Index(self.settings.home / "index" / "sources", self.embedder, self.emit)
            return index.search(passages, queries, limit)
        return rank(passages, queries, limit, self.embedder)

    def emit(self, event: Event) -> None:
        """Indexing reports after each batch, which is also when a run can be stopped."""
        self.runner.emit(event)
        self.runner.pause(0)

    def skip(self, reason: str) -> None:
        self.skipped.append(reason)
        self.runner.emit(Notice(text=f"Skipped: {reason}"))

    def usable(self, document: Document) -> bool:
        if _is_english(document) or self.capable():
            return True
        self.skip(f"{document.name} is not in English, and only a capable model can review other languages.")
        return False

    def capable(self) -> bool:
        return self.runner.capable("teacher") and self.runner.capable("evaluator")

    def require_capable(self, what: str) -> None:
        if not self.capable():
            raise InputError(
                f"{what} is not in English, and the built-in checks understand only English. Use an English topic "
                "and source, or name a capable model to write and review the lesson, such as "
                "--model gemini/gemini-flash-lite-latest."
            )


def _best(found: list[Coverage]) -> list[Document]:
    return [coverage.document for coverage in found[:MAX_DOCUMENTS] if coverage.score >= found[0].score - MARGIN]


def _unique(documents: list[Document]) -> list[Document]:
    """Without later copies of the same text."""
    first: dict[str, Document] = {}
    for document in documents:
        first.setdefault(document.hash, document)
    return list(first.values())


def _is_english(document: Document) -> bool:
    return is_english(" ".join(span.text for span in document.spans if span.kind == "text"))

"""Finds what a run may teach from: the given sources, else the library and bundled references, else the web."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from knowledge.coverage import Coverage, key_words, measure
from knowledge.documents import distinct_names
from knowledge.embedding import Embedder
from knowledge.index import Index
from knowledge.language import is_english
from knowledge.narrow import MAX_SPANS, narrow
from knowledge.passages import Hit, Passage, cut, rank
from program.settings import Settings
from program.sources import BUNDLED, read_bundled, read_documents, read_library, reread
from signatures.errors import InputError, NoSources
from signatures.events import Emit, Event, Notice
from signatures.runs import Request
from signatures.sources import Document, Material, SourceRef

if TYPE_CHECKING:
    from program.models.runner import Runner

__all__ = ["gather", "library_index", "read_documents", "reread"]

ADVICE = "Name a document with --source PATH_OR_URL, or keep it for later runs with `lessonproof knowledge add PATH`."
# Of documents that nobody named, only those that score this close to the best are used.
MARGIN = 0.08
MAX_DOCUMENTS = 4
# Documents are compared on more passages than a lesson is given.
SURVEY = 5

Search = Callable[[Sequence[Passage], Sequence[str], int], list[list[Hit]]]


def gather(request: Request, settings: Settings, embedder: Embedder, runner: "Runner") -> Material:
    """Raises NoSources when nothing covers the topic, and InputError for a source or language that we cannot use."""
    gatherer = _Gatherer(request, settings, embedder, runner)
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
        documents = read_documents(self.request.sources, self.settings, self.skip, self.request.web)
        documents = list({document.hash: document for document in reversed(documents)}.values())[::-1]
        # The embedding model knows English only, so it cannot say that other material is off the topic.
        if not (self.english_topic and any(map(_is_english, documents))):
            self.require_capable(documents[0].name)
            return self.material(documents, "given", self.search_own)
        if not key_words(self.topic):  # such as "Chapter 3", which leaves the subject to the source
            return self.material(documents, "given", self.search_own)
        found = [coverage for coverage in self.survey(self.topic, documents, self.search_own) if coverage.touches]
        if not found:
            names = documents[0].name if len(documents) == 1 else f"any of the {len(documents)} documents given"
            raise NoSources(
                f"Nothing about “{self.topic}” was found in {names}. Word the topic as the source does, "
                "or name a document that covers it with --source PATH_OR_URL."
            )
        # With no folder among the sources, the user chose each document.
        named = len(documents) <= len(self.request.sources)
        wanted = [coverage.document for coverage in found] if named else _best(found)
        wanted += self.for_points(documents, self.search_own)
        kept = [document for document in documents if any(document is other for other in wanted)]
        if named:
            for name in sorted({d.name for d in documents} - {d.name for d in kept}):
                self.skip(f"{name} is not about this topic.")
        return self.material(kept, "given", self.search_own)

    def library(self) -> Material | None:
        documents = read_library(self.settings, self.skip) + read_bundled()
        search = library_index(self.settings, self.embedder, self.emit).search
        best = _best([coverage for coverage in self.survey(self.topic, documents, search) if coverage.covers])
        if own := [document for document in best if not document.location.startswith(BUNDLED)]:
            mine = [document for document in documents if not document.location.startswith(BUNDLED)]
            kept = {document.hash: document for document in own + self.for_points(mine, search)}
            return self.material(distinct_names(list(kept.values())), "library", search)
        return self.material(best, "bundled", search) if best else None

    def web(self) -> Material:
        lacking = f"Neither the library nor a bundled reference covers “{self.topic}”"
        if not self.request.web:
            raise NoSources(f"{lacking}, and web research is off. {ADVICE}")
        from program.researcher import Researcher

        try:
            research = Researcher(self.settings, self.embedder)(topic=self.topic, runner=self.runner, skip=self.skip)
        except NoSources as error:
            raise NoSources(f"{lacking}, and {error}. {ADVICE}") from None
        return self.material(research.documents, "web", self.search_memory, research.notes)

    def survey(self, subject: str, documents: list[Document], search: Search) -> list[Coverage]:
        (hits,) = search(self.passages(documents), [subject], SURVEY * self.settings.top_k)
        return measure(subject, documents, hits)

    def for_points(self, documents: list[Document], search: Search) -> list[Document]:
        """The best document for each point that the lesson must cover."""
        if len(documents) == 1:
            return []
        surveys = [self.survey(point, documents, search) for point in self.request.must_cover]
        return [found[0].document for found in surveys if found and found[0].covers]

    def material(self, documents: list[Document], origin: str, search: Search, notes: str = "") -> Material:
        foreign = [document for document in documents if not _is_english(document)]
        if foreign and len(foreign) < len(documents) and not self.capable():
            for document in foreign:
                self.skip(f"{document.name} is not in English.")
            documents, foreign = [document for document in documents if document not in foreign], []
        if foreign:
            self.require_capable(foreign[0].name)
        spans = [span for document in documents for span in document.spans]
        if len(spans) > MAX_SPANS:
            queries = [self.topic, *self.request.must_cover]
            hits, *points = search(self.passages(documents), queries, self.settings.top_k)
            spans = narrow(documents, hits, points)
        used = {span.source for span in spans}
        if not any(span.is_evidence for span in spans):
            raise NoSources(f"The sources hold only objectives or exercises, and no facts to teach. {ADVICE}")
        sources = [
            SourceRef(name=document.name, location=document.location, hash=document.hash, origin=origin)
            for document in documents
            if document.name in used
        ]
        self.runner.emit(Notice(text=f"Teaching from {', '.join(source.name for source in sources)} ({origin})."))
        english = self.english_topic and not foreign
        return Material(spans=spans, sources=sources, skipped=self.skipped, notes=notes, english=english)

    def passages(self, documents: list[Document]) -> list[Passage]:
        return [passage for document in documents for passage in cut(document, self.settings.chunk_words)]

    def search_memory(self, passages: Sequence[Passage], queries: Sequence[str], limit: int) -> list[list[Hit]]:
        return rank(passages, queries, limit, self.embedder)

    def search_own(self, passages: Sequence[Passage], queries: Sequence[str], limit: int) -> list[list[Hit]]:
        """One-off sources have an index of their own, always on this machine, which the library never reads."""
        if sum(passage.end - passage.start for passage in passages) <= MAX_SPANS:
            return self.search_memory(passages, queries, limit)
        index = Index(self.settings.home / "index" / "sources", self.embedder, self.emit)
        return index.search(passages, queries, limit)

    def emit(self, event: Event) -> None:
        """Indexing reports after each batch, which is also when a run can be stopped."""
        self.runner.emit(event)
        self.runner.pause(0)

    def skip(self, reason: str) -> None:
        self.skipped.append(reason)
        self.runner.emit(Notice(text=f"Skipped: {reason}"))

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


def _is_english(document: Document) -> bool:
    return is_english(" ".join(span.text for span in document.spans if span.kind == "text"))

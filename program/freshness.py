"""Compares a delivered lesson's proof with its sources as they are now. Nothing here loads a model."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise

from signatures.lesson import Lesson, Statement
from signatures.proof import ProofFile
from signatures.sources import Cite, Document, Material, SourceRef, Span, digest

_QUOTE_CHARACTERS = 200


def survey(documents: list[Document]) -> str:
    """The same for the same sentences, wherever they stand."""
    return digest(" ".join(sorted({span.id for document in documents for span in document.spans})))


@dataclass
class Freshness:
    proof: ProofFile
    documents: list[Document]

    @cached_property
    def spans(self) -> dict[str, list[Span]]:
        """By id; the same words can stand in several places."""
        found: dict[str, list[Span]] = {}
        for document in self.documents:
            for span in document.spans:
                found.setdefault(span.id, []).append(span)
        return found

    @cached_property
    def broken(self) -> list[Statement]:
        """The statements that cite words which are no longer evidence in the sources."""
        return [s for s in self.proof.lesson.statements if not all(map(self._find, s.cites))]

    @cached_property
    def steps_reordered(self) -> bool:
        """Order is meaning in a numbered list, so there a move is a change."""
        cited = {cite.span for statement in self.proof.lesson.statements for cite in statement.cites}
        before = {id: position for position, id in enumerate(self.proof.evidence)}
        spans = (span for document in self.documents for span in document.spans if span.numbered)
        steps = [span for span in spans if span.id in cited and span.id in before and len(self.spans[span.id]) == 1]
        return any(
            one.headings == other.headings and one.item < other.item and before[one.id] > before[other.id]
            for one, other in pairwise(steps)
        )

    @cached_property
    def code_rearranged(self) -> bool:
        """A span's id ignores white space, but in code the lines and their indents are meaning."""
        cites = (cite for s in self.proof.lesson.statements for cite in s.cites if cite.kind == "code")
        return any((span := self._find(cite)) and _shape(span.text) != _shape(cite.quote) for cite in cites)

    @property
    def same_order(self) -> bool:
        return not (self.steps_reordered or self.code_rearranged)

    @property
    def holds(self) -> bool:
        return not self.broken and self.same_order

    @cached_property
    def changed(self) -> bool:
        """Whether any sentence came or went."""
        if self.proof.survey:
            return self.proof.survey != survey(self.documents)
        same_files = {document.hash for document in self.documents} == {source.hash for source in self.proof.sources}
        return not (same_files or set(self.spans) == set(self.proof.evidence))

    def relinked(self) -> ProofFile:
        """The proof with each citation pointing at where its words stand now."""
        proof = self.proof.model_copy(deep=True)
        for statement in proof.lesson.statements:
            statement.cites = [span.cite() if (span := self._find(cite)) else cite for cite in statement.cites]
        named = {source.name for source in proof.sources} | {c.source for s in proof.lesson.statements for c in s.cites}
        origin = proof.sources[0].origin if proof.sources else "given"
        proof.sources = [
            SourceRef(name=document.name, location=document.location, hash=document.hash, origin=origin)
            for document in self.documents
            if document.name in named
        ]
        return proof

    def with_cited(self, material: Material) -> Material:
        """Retrieval from a large source may now miss a sentence that is cited and still there."""
        cites = [cite for statement in self.proof.lesson.statements for cite in statement.cites]
        have = {span.id for span in material.spans}
        missing = {span for cite in cites if (span := self._find(cite)) and span.id not in have}
        rank = {document.name: position for position, document in enumerate(self.documents)}
        spans = sorted([*material.spans, *missing], key=lambda span: (rank.get(span.source, 0), span.order))
        lacking = {span.source for span in missing} - {source.name for source in material.sources}
        sources = [*material.sources, *(source for source in self.relinked().sources if source.name in lacking)]
        return material.model_copy(update={"spans": spans, "sources": sources})

    def report(self, new: Lesson | None = None) -> list[str]:
        """Which change in a source caused which change in the lesson. Without `new`, what no longer holds."""
        old = {statement.id: statement for statement in self.proof.lesson.statements}
        now = {statement.id: statement for statement in new.statements} if new else {}
        seen, lines = set(self.proof.evidence), []
        for statement in self.broken:
            causes = " ".join(self._cause(cite) for cite in statement.cites if not self._find(cite))
            after = now.pop(statement.id, None)
            effect = f"now says {_quoted(after.text)}" if after else "no longer says" if new else "still says"
            lines.append(f"{causes} The lesson {effect}{' instead of' if after else ''} {_quoted(statement.text)}")
        for id, statement in now.items():
            if fresh := [cite for cite in statement.cites if cite.span not in seen]:
                lines.append(
                    f"{_place(fresh[0])}: {_quoted(fresh[0].quote)} is new. The lesson adds {_quoted(statement.text)}"
                )
            elif id not in old or old[id].text != statement.text:
                lines.append(f"To fit those changes or pass the checks, the lesson now says {_quoted(statement.text)}")
        if self.steps_reordered:
            lines.append("The source's numbered steps are in another order.")
        if self.code_rearranged:
            lines.append("Code that the lesson shows has other line breaks or indents in the source.")
        return lines

    def _cause(self, cite: Cite) -> str:
        seen = set(self.proof.evidence)
        fresh = {spans[0].text: spans[0] for id, spans in self.spans.items() if id not in seen}
        nearby = [text for text, span in fresh.items() if span.heading == cite.heading]
        for text in get_close_matches(cite.quote, nearby, n=1):
            return f"{_place(fresh[text].cite())}: {_quoted(cite.quote)} became {_quoted(text)}"
        return f"{_place(cite)}: {_quoted(cite.quote)} is gone."

    def _find(self, cite: Cite) -> Span | None:
        places = [span for span in self.spans.get(cite.span, []) if span.is_evidence]
        return max(
            places,
            key=lambda span: (span.source == cite.source, span.heading == cite.heading, span.place == cite.place),
            default=None,
        )


def _shape(code: str) -> list[str]:
    return [line.rstrip() for line in code.splitlines() if line.strip()]


def _place(cite: Cite) -> str:
    return ", ".join(filter(None, (cite.source, cite.place or cite.heading)))


def _quoted(text: str) -> str:
    line = " ".join(text.split())
    return f"“{line[:_QUOTE_CHARACTERS]}{'…' * (len(line) > _QUOTE_CHARACTERS)}”"

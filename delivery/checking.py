"""Judges files or batch rows one after another, and prints each result as soon as it is known."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import click
from pydantic import BaseModel, ConfigDict, ValidationError

from delivery.terminal import inert, progress, say
from knowledge.documents import read_text
from knowledge.readers.encoding import decode
from memory.proofs import PROOF, read_proof
from program.checks.limits import MAX_CHARACTERS, read_lesson
from program.checks.text import LessonText
from program.settings import load_settings
from program.sources import read_documents, reread
from program.studio import Studio
from signatures.checks import SIX, Case, Check
from signatures.errors import InputError, ModelError
from signatures.lesson import DEFAULT_AUDIENCE
from signatures.proof import ProofFile
from signatures.quiz import Question
from signatures.sources import Span

if TYPE_CHECKING:
    from program.models.runner import Runner

MAX_LESSON_BYTES = 4 * MAX_CHARACTERS
MAX_BATCH_BYTES = 200_000_000
NOT_TEXT = (".pdf", ".docx", ".pptx", ".html", ".htm", ".epub", ".json", ".jsonl")


@dataclass(frozen=True)
class Options:
    sources: tuple[str, ...]
    topic: str
    audience: str
    must_cover: tuple[str, ...]
    only: tuple[str, ...]
    model: str | None
    no_web: bool


class Row(BaseModel):
    """Other keys, such as labels, are ignored."""

    model_config = ConfigDict(strict=True)

    id: str | int
    lesson: str
    topic: str | None = None
    sources: list[str] | None = None
    quiz: list[Question] | None = None


class Checker:
    def __init__(self, options: Options, as_json: bool) -> None:
        self.options, self.as_json = options, as_json
        self.studio = Studio(load_settings())
        documents = read_documents(options.sources, self.studio.settings, say, web=not options.no_web)
        self.spans = [span for document in documents for span in document.spans]

    @cached_property
    def runner(self) -> "Runner":
        name = self.studio.models.names(self.options.model)["evaluator"]
        if not name.startswith("local/"):
            say(f"The lessons and their sources are sent to {name}.")
        return self.studio.models.runner(progress(), model=self.options.model)

    def files(self, paths: Iterable[Path]) -> int:
        return max(self._report(str(path), partial(self._file, path)) for path in dict.fromkeys(paths))

    def batch(self, path: Path) -> int:
        """A bad row is reported in its place, and the rows after it are still judged."""
        statuses = []
        for number, line in enumerate(_read(path, MAX_BATCH_BYTES).split("\n"), 1):
            if line.strip():
                statuses.append(self._report(_id(line, number), partial(self._row, line, f"{path}, line {number}")))
        if not statuses:
            raise InputError(f"{path} has no rows.")
        return max(statuses)

    def _report(self, id: str | int, judge: Callable[[], list[Check]]) -> int:
        try:
            checks = judge()
        except (InputError, ModelError) as error:
            if self.as_json:
                click.echo(json.dumps({"id": id, "checks": [], "error": str(error)}))
            if isinstance(error, ModelError):
                raise  # It would fail on every other lesson too.
            say(f"Error: {error}" if str(error).startswith(str(id)) else f"Error: {id}: {error}")
            return error.exit_code
        if self.as_json:
            click.echo(json.dumps({"id": id, "checks": [check.model_dump(mode="json") for check in checks]}))
        else:
            click.echo(inert("\n".join(_lines(str(id), checks, self.options.only))))
        return int(any(check.status == "FAIL" for check in checks))

    def _case(self, text: str, topic: str, spans: list[Span], proof: ProofFile | None = None) -> Case:
        options = self.options
        return Case(
            text=text,
            topic=topic.strip(),
            spans=spans,
            statements=proof.lesson.statements if proof else [],
            audience=options.audience or (proof.audience if proof else DEFAULT_AUDIENCE),
            must_cover=[point for point in options.must_cover or (proof.must_cover if proof else ()) if point.strip()],
            only=tuple(id for id in SIX if id in (options.only or SIX)),
        )

    def _judge(self, case: Case) -> list[Check]:
        if not case.only:
            return [Check.not_run(id, "Not asked for.") for id in SIX]
        return self.studio.evaluator(case=case, runner=self.runner).checks

    def _file(self, path: Path) -> list[Check]:
        if path.suffix.lower() in NOT_TEXT:
            raise InputError("A lesson must be Markdown or plain text. For rows of JSON, use --batch.")
        text = _read(path, MAX_LESSON_BYTES)
        proof, spans = _proof_of(path, read_lesson(text)), self.spans
        if proof and not spans and {"C1", "C2", "C3"} & set(self.options.only or SIX):
            spans = self._sources_of(proof)
        return self._judge(self._case(text, self.options.topic or (proof.topic if proof else ""), spans, proof))

    def _sources_of(self, proof: ProofFile) -> list[Span]:
        try:
            documents = reread(proof.sources, self.studio.settings, web=not self.options.no_web)
        except InputError as error:
            say(f"{error} C1 uses the quotes in {PROOF} instead; --source says where the sources are now.")
            return []
        return [span for document in documents for span in document.spans]

    def _row(self, line: str, place: str) -> list[Check]:
        try:
            row = Row.model_validate_json(line)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(
                ": ".join(filter(None, (place, ".".join(map(str, problem["loc"][:3])), problem["msg"])))
            ) from None
        texts = [text for text in row.sources or [] if text.strip()]
        spans = [span for n, text in enumerate(texts, 1) for span in read_text(text, f"source {n}").spans]
        checks = self._judge(self._case(row.lesson, row.topic or self.options.topic, spans + self.spans))
        if row.quiz and "QUIZ" in (self.options.only or ("QUIZ",)):
            return [*checks, self.studio.quizmaker.check(row.lesson, row.quiz, self.runner)]
        if row.quiz or "QUIZ" in self.options.only:
            return [*checks, Check.not_run("QUIZ", "Not asked for." if row.quiz else "The row has no quiz.")]
        return checks


def _read(path: Path, limit: int) -> str:
    try:
        with click.open_file(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise InputError(f"{path} is over the limit of {limit:,} bytes. Check it in parts.")
    return decode(data, str(path))


def _id(line: str, number: int) -> str | int:
    try:
        id = json.loads(line)["id"]
    except (ValueError, TypeError, KeyError, RecursionError):
        id = None
    return id if isinstance(id, str | int) else f"line {number}"


def _proof_of(path: Path, lesson: LessonText) -> ProofFile | None:
    """The proof.json beside a lesson, if it is this lesson's: the folder may hold other Markdown too."""
    beside = path.with_name(PROOF)
    if str(path) == "-" or not beside.is_file():
        return None
    proof = read_proof(beside)
    statements = proof.lesson.statements
    kept = sum(lesson.locate(statement.text) is not None for statement in statements)
    return proof if path.name == "lesson.md" or kept > len(statements) / 2 else None


def _lines(name: str, checks: list[Check], only: tuple[str, ...]) -> Iterable[str]:
    """Findings in the `file:line:` form that editors and CI annotators read, then a summary."""
    checks = [check for check in checks if not only or check.id in only]
    for check in checks:
        for finding in check.findings:
            yield f"{name}:{finding.line or 1}: {check.id} {check.name}: {' '.join(finding.reason.split())}"
            for label, text in (("words", finding.quote), ("source", finding.evidence), ("fix", finding.fix)):
                if text:
                    yield f"    {label + ':':<8}{' '.join(text.split())}"
    for check in checks:
        if check.note:
            yield f"{name}: {check.id} {'was not run. ' if check.status == 'NOT_RUN' else ''}{check.note}"
        yield from (f"    not proved: {' '.join(text.split())}" for text in check.unproved)
    yield f"{name}: " + ", ".join(f"{check.id} {check.status}" for check in checks)

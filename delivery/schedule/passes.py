"""One pass over one subscription: read its sources again, and regenerate the lesson if there is reason to."""

import os
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from delivery.files import CHANGES, LESSON, PAGE, check_writable, deliver, edited_files, lock_folder, restore
from delivery.outcome import exit_status, save_files
from knowledge.readers.encoding import decode
from memory.atomic import write_files
from memory.locks import hold
from memory.passes import Outcome
from memory.proofs import PROOF, dump_proof, read_proof
from memory.subscriptions import Subscription
from program.freshness import Freshness, survey
from program.markdown import escape
from program.rubric import RUBRIC
from program.run import total
from program.sources import read_documents, reread
from program.studio import Studio
from program.topics import clean_request, same_topic
from program.verdict import earlier_cuts
from signatures.checks import NAMES
from signatures.errors import Cancelled, InputError, LessonproofError, ModelError, NoSources
from signatures.events import Emit, ignore
from signatures.proof import ProofFile
from signatures.runs import Record
from signatures.sources import Document, Material, digest

OUT_OF_DATE = (
    f"{NAMES['C1']}: this lesson is out of date. Its sources have changed, and no good replacement could be made."
)
_WAIT_SECONDS = 3600
_STALE = 1


def check(studio: Studio, subscription: Subscription) -> Outcome:
    """Whether the lesson's facts still hold. Loads no model and writes nothing."""
    work = _Pass(studio, subscription, ignore, None)
    with tempfile.TemporaryDirectory() as scratch:
        if subscription.sources:  # reading a large file leaves its parsed text in the home folder
            work.settings = studio.settings.model_copy(update={"home": Path(scratch)})
        return work.guarded(work.check)


def refresh(
    studio: Studio,
    subscription: Subscription,
    emit: Emit = ignore,
    stop: threading.Event | None = None,
    always: bool = False,
) -> Outcome:
    """Raises only Cancelled: any failure is in the outcome, so that other subscriptions go on."""
    work = _Pass(studio, subscription, emit, stop)
    lock = studio.settings.home / "locks" / f"pass-{digest(subscription.out)}.lock"

    def locked() -> None:
        # A second pass waits, and then finds nothing left to do.
        with hold(lock, _WAIT_SECONDS, f"Another pass is still working on {subscription.out}."):
            work.refresh(always)

    work.guarded(locked)
    return work.guarded(lambda: studio.passes.save(work.outcome))


class _Pass:
    def __init__(self, studio: Studio, subscription: Subscription, emit: Emit, stop: threading.Event | None) -> None:
        self.studio, self.settings, self.emit, self.stop = studio, studio.settings, emit, stop
        self.request, self.folder = subscription.request(), Path(subscription.out)
        self.outcome = Outcome(topic=subscription.topic, out=subscription.out, action="unchanged")
        self.documents: list[Document] = []

    def guarded(self, work: Callable[[], None]) -> Outcome:
        try:
            work()
        except Cancelled:
            raise
        except LessonproofError as error:
            self.fail(str(error), error.exit_code)
        except Exception as error:
            self.fail(f"Unexpected {type(error).__name__}: {error}", ModelError.exit_code)
        return self.outcome

    def fail(self, error: str, status: int) -> None:
        self.outcome.action, self.outcome.error, self.outcome.exit_status = "error", error, status

    def read(self) -> Freshness | None:
        """None when the folder has no lesson yet."""
        self.request = request = clean_request(self.request)
        proof = read_proof(self.folder / PROOF) if (self.folder / PROOF).exists() else None
        skipped: list[str] = []
        if request.sources:
            self.documents = read_documents(request.sources, self.settings, skipped.append, request.web)
        elif proof and same_topic(proof.topic, request.topic):
            self.documents = reread(proof.sources, self.settings, request.web)
        if proof and same_topic(proof.topic, request.topic):
            self.require_readable(proof, skipped)
            return Freshness(proof, self.documents)
        self.outcome.reasons = ["the folder has no lesson on this topic yet"]
        return None

    def require_readable(self, proof: ProofFile, skipped: list[str]) -> None:
        """A folder's unreadable files are skipped. If the lesson cites one, its facts must not be taken for gone."""
        for location in {source.location for source in proof.sources} - {d.location for d in self.documents}:
            for reason in skipped:
                if os.path.basename(location) in reason and os.path.exists(location):
                    raise InputError(f"{reason} The lesson cites that file, so it is left as it is.")

    def check(self) -> None:
        if old := self.read():
            self.outcome.reasons = [*self.reasons_to_refresh(old), *self.reasons_to_rewrite(old)]
            self.outcome.changes = old.report()
        if not (old and old.holds):
            self.outcome.action, self.outcome.exit_status = "stale", _STALE

    def reasons_to_refresh(self, old: Freshness) -> list[str]:
        """These need only the statements concerned to be written again."""
        reasons = {
            "the sources changed": old.changed or not old.holds,
            "the rubric changed": old.proof.rubric != RUBRIC,
            "the points to cover changed": old.proof.must_cover != self.request.must_cover,
            "the last lesson had known issues": bool(_issues(old.proof.lesson.known_issues)),
            "the quiz is still to be written": self.lacks_quiz(old.proof),
        }
        return [reason for reason, applies in reasons.items() if applies]

    def lacks_quiz(self, proof: ProofFile) -> bool:
        """A quiz that was written, and of which no question survived, is not tried again every day."""
        wanted = self.request.quiz and not proof.quiz
        return wanted and not self.studio.runs.journal(proof.run_id, "steps").get("quiz")

    def reasons_to_rewrite(self, old: Freshness) -> list[str]:
        """These concern every statement."""
        reasons = {
            "the compiled program changed": old.proof.program != self.studio.program_name(self.request.model),
            "the audience changed": old.proof.audience != self.request.audience,
            "the steps are in another order": old.steps_reordered,
            "cited code is laid out otherwise": old.code_rearranged,
            "statements were cut last time": old.holds and bool(earlier_cuts(old.proof.lesson)),
        }
        return [reason for reason, applies in reasons.items() if applies]

    def refresh(self, always: bool) -> None:
        old = self.read()
        if not old:
            record = self.run(None, None)
            save_files(self.studio, record, self.folder, self.emit, self.survey())
            self.settle(record)
            return
        rewrite = self.reasons_to_rewrite(old) + ["--always was given"] * always
        reasons = self.outcome.reasons = [*self.reasons_to_refresh(old), *rewrite]
        if not reasons:
            self.relink(old)
            return
        try:
            material = old.with_cited(self.gather(old))
            relevant = not old.holds or {span.id for span in material.spans} - set(old.proof.evidence)
            if reasons == ["the sources changed"] and not relevant:
                self.outcome.reasons = ["the sources changed, but nothing that bears on the lesson"]
                self.relink(old)
                return
            self.choose(old, self.run(material, None if rewrite else old.relinked()), whole=bool(rewrite))
            if rewrite and self.outcome.action == "kept" and old.broken and old.same_order:
                # The old lesson may still be mended, which is better than leaving it out of date.
                self.choose(old, self.run(material, old.relinked()), whole=False)
        except (InputError, NoSources, ModelError) as error:
            self.fail(str(error), error.exit_code)
        if self.outcome.action != "regenerated":
            self.mark(old)

    def survey(self) -> str:
        return survey(self.documents) if self.documents else ""

    def gather(self, old: Freshness) -> Material:
        from program.gather import gather

        studio = self.studio
        runner = studio.models.runner(emit=self.emit, stop=self.stop, model=self.request.model)
        known = None if self.request.sources else (self.documents, old.proof.sources[0].origin)
        return gather(self.request, studio.settings, studio.embedder, runner, known)

    def run(self, material: Material | None, earlier: ProofFile | None) -> Record:
        check_writable(self.folder)
        from program.pipeline import run_lesson
        from program.steps import Start

        start = Start(material=material)
        if earlier:
            start.lesson, start.quiz, start.seen = earlier.lesson, earlier.quiz, earlier.evidence
        return run_lesson(self.studio, self.request, self.emit, self.stop, start=start)

    def settle(self, record: Record) -> None:
        self.outcome.usage = total(self.outcome.usage, record.usage)
        self.outcome.run_id, self.outcome.action = record.run_id, "regenerated"
        if not record.lesson:
            self.fail(record.error or record.status, exit_status(record, strict=False))

    def choose(self, old: Freshness, record: Record, whole: bool) -> None:
        self.settle(record)
        if not record.structure:
            return
        if _is_worse(record, old):
            self.outcome.action = "kept"
            self.outcome.reasons.append(f"the new lesson was worse: see `lessonproof show {record.run_id} --log`")
            return
        self.outcome.changes = ["The whole lesson was written afresh."] if whole else old.report(record.structure)
        save_files(self.studio, record, self.folder, self.emit, self.survey())
        lines = [f"# What changed in run {record.run_id}", "", f"Why: {escape('; '.join(self.outcome.reasons))}.", ""]
        lines += [f"- {escape(change)}" for change in self.outcome.changes or ["No statement changed."]]
        self.write(CHANGES, "\n".join(lines) + "\n")

    def relink(self, old: Freshness) -> None:
        """With no model: point citations at lines that moved, lift an out-of-date mark, and put back missing files."""
        proof = old.relinked()
        proof.lesson.known_issues = _issues(proof.lesson.known_issues)
        missing = not all((self.folder / name).exists() for name in (LESSON, PAGE))
        if proof.lesson == old.proof.lesson and not missing and not old.changed:
            return
        if not edited_files(self.folder):
            deliver(restore(proof), self.folder, self.emit, self.survey())
        elif OUT_OF_DATE in old.proof.lesson.known_issues:
            self.set_issues(old.proof, proof.lesson.known_issues)
        elif old.changed:
            self.write(PROOF, dump_proof(old.proof.model_copy(update={"survey": self.survey()}), self.folder))

    def write(self, name: str, text: str) -> None:
        with lock_folder(self.folder):
            write_files(self.folder, {name: text})

    def mark(self, old: Freshness) -> None:
        """A lesson that was not replaced is marked as out of date for as long as its facts do not hold."""
        issues = _issues(old.proof.lesson.known_issues)
        if not old.holds:
            issues.insert(0, OUT_OF_DATE)
            self.outcome.action, self.outcome.changes, self.outcome.exit_status = "stale", old.report(), _STALE
        if issues != old.proof.lesson.known_issues or not (self.folder / LESSON).exists():
            self.set_issues(old.proof, issues)

    def set_issues(self, proof: ProofFile, issues: list[str]) -> None:
        """Change only the box at the top, so that a lesson which a person edited stays theirs."""
        from program.edits import with_issues

        path = self.folder / LESSON
        theirs = decode(path.read_bytes(), str(path)) if LESSON in edited_files(self.folder) else None
        proof = proof.model_copy(deep=True)
        proof.lesson.known_issues, proof.edited = issues, proof.edited and with_issues(proof.edited, issues)
        deliver(restore(proof), self.folder, self.emit, proof.survey)
        if theirs:
            self.write(LESSON, with_issues(theirs, issues))


def _issues(issues: list[str]) -> list[str]:
    return [issue for issue in issues if issue != OUT_OF_DATE]


def _is_worse(new: Record, old: Freshness) -> bool:
    before, after = _rank(old.proof.lesson.known_issues), _rank(new.known_issues)
    if not old.holds:
        # Against facts that no longer hold, one more finding under the same checks is no reason to wait.
        return after[0] > before[0]
    return (*after, new.request.quiz and not new.quiz) > (*before, not old.proof.quiz)


def _rank(issues: list[str]) -> tuple[int, int]:
    """How many checks have known issues, and how many issues there are. Each begins with its check's name."""
    return len({issue.partition(":")[0] for issue in _issues(issues)}), len(_issues(issues))

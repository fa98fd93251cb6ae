"""What ships. This is plain Python on the checks' results; no model is told or asked any of it."""

from dataclasses import dataclass

from signatures.checks import NAMES, Check, Finding
from signatures.lesson import Lesson, Statement
from signatures.runs import Attempt

_MAX_SHARE_CUT = 0.1
_FINDINGS_SHOWN = 3
_WAS_CUT = "cut for lack of proof in the sources."
_CITED = ("fact", "definition")


def all_checks(attempt: Attempt) -> list[Check]:
    return [*attempt.checks, *filter(None, [attempt.form])]


def passed(attempt: Attempt) -> bool:
    """A check that did not run is no pass."""
    return attempt.judged and all(check.status == "PASS" for check in all_checks(attempt))


def failed(attempt: Attempt) -> list[Check]:
    return [check for check in all_checks(attempt) if check.status == "FAIL"]


def unproved(lesson: Lesson, attempt: Attempt) -> list[Statement]:
    accuracy = attempt.checks[0]
    if accuracy.status == "NOT_RUN":
        return []
    faulted = {finding.statement for finding in accuracy.findings}
    # Outside English nothing can be proved, and only a capable model's findings say what is wrong.
    provable = any(statement.proved for statement in lesson.statements)
    return [s for s in lesson.statements if s.id in faulted or (provable and s.kind in _CITED and not s.proved)]


def without(lesson: Lesson, cut: list[Statement]) -> Lesson:
    ids, lesson = {statement.id for statement in cut}, lesson.model_copy(deep=True)
    for section in lesson.sections:
        for statement, following in zip(section.statements, section.statements[1:], strict=False):
            # The rest of a paragraph or list item must not run into the one before it.
            if statement.id in ids and following.layout == "inline":
                following.layout = statement.layout
        section.statements = [statement for statement in section.statements if statement.id not in ids]
    lesson.sections = [section for section in lesson.sections if section.statements]
    return lesson


def cut_issues(lesson: Lesson, cut: list[Statement]) -> list[str]:
    """The cuts that a reader must be told of. They never repeat the unproved words."""
    facts = [statement for statement in lesson.statements if statement.kind in _CITED]
    cut_facts = sum(statement.kind in _CITED for statement in cut)
    steps = sum(statement.layout == "step" for statement in cut)
    losses = [
        f"the definition of “{statement.term}” was" if statement.term else "a definition was"
        for statement in cut
        if statement.kind in ("definition", "background")
    ]
    if steps:
        losses.append("a step was" if steps == 1 else f"{steps} steps were")
    if cut_facts > _MAX_SHARE_CUT * len(facts):
        losses.append(f"{cut_facts} of {len(facts)} facts {'was' if cut_facts == 1 else 'were'}")
    return [f"{NAMES['C1']}: {loss} {_WAS_CUT}" for loss in dict.fromkeys(losses)]


def earlier_cuts(lesson: Lesson) -> list[str]:
    """No check can see these again, so they stay with a lesson until it is written afresh."""
    return [issue for issue in lesson.known_issues if issue.endswith(_WAS_CUT)]


def check_issues(attempt: Attempt) -> list[str]:
    issues = []
    for check in all_checks(attempt):
        if check.status == "NOT_RUN":
            issues.append(f"{check.name}: not checked. {check.note}".strip())
        elif check.status == "FAIL":
            # Every doubt about accuracy is listed, since a reader cannot find those alone.
            shown = check.findings if check.id == "C1" else check.findings[:_FINDINGS_SHOWN]
            issues += [f"{check.name}: {_describe(finding)}" for finding in shown] or [f"{check.name}: failed."]
            if more := len(check.findings) - len(shown):
                issues.append(f"{check.name}: {more} more in the rejection log.")
    return list(dict.fromkeys(issues))


def _describe(finding: Finding) -> str:
    return (
        f"{finding.reason} (“{finding.quote}”)"
        if finding.quote and finding.quote not in finding.reason
        else finding.reason
    )


@dataclass(frozen=True, order=True)
class Shortfall:
    """How far an attempt is from shipping clean once its unproved statements are cut. Less is better."""

    checks: int
    unproved: int
    findings: int


def shortfall(lesson: Lesson, attempt: Attempt) -> Shortfall:
    cut = unproved(lesson, attempt)
    accuracy, *others = all_checks(attempt)
    mended_by_cutting = all(finding.statement for finding in accuracy.findings) and not cut_issues(lesson, cut)
    return Shortfall(
        checks=sum(check.status != "PASS" for check in others) + (not mended_by_cutting),
        unproved=max(len(cut), len(accuracy.findings)),
        findings=sum(len(check.findings) for check in others),
    )

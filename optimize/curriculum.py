"""Chooses what is trained on and what is held out, and leaves out the cases that the frozen judge misjudges."""

from dataclasses import dataclass, field, replace

from knowledge.language import is_english
from optimize.cases import Labelled
from optimize.tasks import Exercise, Setter
from program.checks import words
from program.models.runner import Runner
from program.studio import Studio
from signatures.errors import NoSources
from signatures.events import Progress


@dataclass
class Curriculum:
    train: list[Exercise] = field(default_factory=list)
    held_out: list[Exercise] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason, by case."""


def set_exercises(
    studio: Studio, runner: Runner, fixtures: list[Labelled], own: list[Labelled], share: bool
) -> Curriculum:
    """Without `share`, the user's own cases only test a prompt, so none of their text can get into one."""
    trained = _every_other(fixtures) | (_every_other(own) - set(map(_topic, fixtures)) if share else set())
    own = [replace(case, subject=f"own/{case.subject}") for case in own]
    cases = [*((case, True) for case in fixtures), *((case, share) for case in own)]
    curriculum, pitfalls, drafted = Curriculum(), studio.failures.pitfalls(), set()
    for done, (case, shared) in enumerate(cases, 1):
        exercises = curriculum.train if _topic(case) in trained else curriculum.held_out
        setter = Setter(studio, runner, case, pitfalls)
        try:
            if _topic(case) in trained and not shared:
                raise _Unfit("Its topic is trained on, so it can test nothing. --share lets it be trained on too.")
            _check_sources(case)
            if (draft := (case.subject, *case.sources)) not in drafted:
                exercises += setter.draft()
                drafted.add(draft)
            failed = studio.evaluator(case=case.case, runner=runner).failed
            if not case.is_exact(ids := {check.id for check in failed}):
                raise _Unfit(f"The judge fails {_listed(ids)}, where {_listed(case.must_fail)} should fail.")
            exercises += setter.repair([finding for check in failed for finding in check.findings]) if failed else []
        except (_Unfit, NoSources) as error:
            curriculum.left_out[case.id] = str(error)
        runner.emit(Progress(label="Cases judged", done=done, total=len(cases)))
    return curriculum


class _Unfit(Exception):
    """Why a case is left out."""


def _check_sources(case: Labelled) -> None:
    if not case.case.spans:
        raise _Unfit("It has no sources to write from.")
    if not is_english(" ".join(span.text for span in case.case.spans if span.kind == "text")):
        raise _Unfit("Its sources are not in English, the only language that the metric reads.")


def _topic(case: Labelled) -> str:
    return words.key(case.case.topic)


def _every_other(cases: list[Labelled]) -> set[str]:
    return set(sorted(set(map(_topic, cases)))[::2])


def _listed(ids: set[str] | frozenset[str]) -> str:
    return ", ".join(sorted(ids)) or "nothing"

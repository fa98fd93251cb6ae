"""DSPy's real optimizers, the planner and the judge, around a scripted pupil that copies until it is taught not to."""

import json
import re

import numpy as np
import pytest
from click.testing import CliRunner

from cli import cli
from memory.programs import DEFAULT
from optimize import cases
from optimize.comparison import Change, objection
from optimize.compile import compile_writer
from optimize.metric import KEPT, OWN_WORDS, PLAIN, PROVED, Metric
from optimize.tasks import Setter
from program.compiled import built_in
from program.models.runner import Model
from program.proof.prover import Prover
from program.studio import Studio
from program.writing import jobs
from signatures.checks import SIX, Check, Finding
from signatures.errors import InputError, ModelError
from signatures.events import Notice, Progress
from signatures.patterns import Pattern
from signatures.writing import WriteParts
from tests import teacher
from tests.scripted import ScriptedAdapter, ScriptedEngine, ScriptedModels

BUDGET = 120
GUIDANCE = "Move the opening words to the end."
WHEN = ("Before dawn", "After lunch", "At night", "In winter", "On Mondays", "During storms", "At noon", "In spring")
WORK = {
    "baker": "warms the oven,cleans the table,buys fresh milk,cuts the bread,opens the shop,counts the money,"
    "sells small cakes,washes the floor",
    "farmer": "feeds the cows,checks the fence,locks the gate,cuts dry wood,sells the eggs,shuts the windows,"
    "waters the field,plants young trees",
    "spy": "reads secret letters,meets a friend,hides the key,burns old maps,calls the office,waits at home,"
    "changes his coat,takes a train",
}
LONG = (
    "The {0}, who is a person who, when the day begins and while other people are still in bed, starts the work that "
    "has to be done, is also someone who, because there is a lot to do, goes on until night comes, if he can."
)


def write_cases(folder, *people):
    """For each person, a lesson with a C2 fault, and the same lesson wrongly labelled."""
    for person in people:
        facts = [
            f"{when}, the {person} {act} with both hands."
            for when, act in zip(WHEN, WORK[person].split(","), strict=True)
        ]
        rows = [
            {"lesson": "long.md", "must_fail": ["C2"], "may_fail": ["C1", "C3", "C4", "C5"]},
            {"lesson": "mislabelled.md", "must_fail": ["C6"], "may_fail": list(SIX)},
        ]
        index = {"format": 1, "topic": f"A {person}", "sources": ["source.md"], "cases": rows}
        lesson = f"# A {person}\n\n{facts[0]} {LONG.format(person)}\n"
        files = {"source.md": f"# A {person}\n\n{' '.join(facts)}\n", "cases.json": json.dumps(index)}
        (folder / person).mkdir(parents=True)
        for name, text in {**files, "long.md": lesson, "mislabelled.md": lesson}.items():
            (folder / person / name).write_text(text)
    return cases.load_cases(folder)


def reworded(text):
    return re.sub(r"(\w)([\w ]+), the ([^.]+)\.", lambda m: f"The {m[3]} {m[1].lower()}{m[2]}.", text)


class Showing(ScriptedAdapter):
    """Lets the script see the prompt."""

    def request(self, model, signature, demos, inputs, attempt):
        prompt = {"instructions": signature.instructions, "demos": [demo.results[0].text for demo in demos]}
        return super().request(model, signature, demos, inputs | prompt, attempt)


class Pupil(ScriptedModels):
    def __init__(self, settings, capable):
        super().__init__(settings, self.reply, capable)
        self.asked, self.learns, self.breaks = [], lambda task: True, lambda name: False

    def load(self, endpoint):
        adapter = Showing(self.is_capable)
        return Model(ScriptedEngine(adapter, self.reply), adapter, self.is_capable)

    def reply(self, name, task, context):
        if self.breaks(name):
            raise ModelError("The model is down.")
        if name not in ("WriteParts", "ReviseGuidance"):
            return teacher.answer(name, task, context)
        self.asked.append((task, context))
        if name == "ReviseGuidance":
            return {"guidance": f"{GUIDANCE} Then {'go on and ' * 40}on."}
        taught = GUIDANCE in context["instructions"] or any("both hands" in demo for demo in context["demos"])
        text = teacher.write(task)
        return {"text": reworded(text) if (taught or task.temperature) and self.learns(task) else text}


@pytest.fixture
def studio_for(settings, embedder, prover):
    """Its verifier believes everything, for speed. The metric's own tests use the real one."""

    def make(capable=False):
        chosen = settings.model_copy(update={"optimize_budget": BUDGET})
        studio = Studio(chosen, Pupil(chosen, capable))
        studio.embedder, studio.prover = embedder, Prover(chosen, embedder)
        studio.prover.reader = prover.reader
        studio.prover.verifier.load = lambda emit=None: None
        studio.prover.verifier.log_odds = lambda pairs: np.log(np.tile([0.98, 0.01, 0.01], (len(pairs), 1)))
        return studio

    return make


@pytest.fixture(scope="module")
def fixtures(tmp_path_factory):
    return write_cases(tmp_path_factory.mktemp("fixtures"), "baker", "farmer")


def optimize(studio, fixtures, own=(), share=False, emit=lambda event: None):
    return compile_writer(studio, studio.models.runner(emit), fixtures, list(own), share)


def stored(studio):
    return "".join(path.read_text() for path in studio.programs.folder.glob("*.json"))


@pytest.fixture
def mark(studio_for, fixtures, prover):
    studio = studio_for()
    studio.prover, runner = prover, studio.models.runner()
    exercises = Setter(studio, runner, fixtures[0], []).draft()
    exercise = next(e for e in exercises if e.slot.job is jobs.SIMPLIFY and "oven" in e.part.text)
    return lambda reply, recurring={}: Metric(studio, runner, recurring)(exercise, reply)


def test_the_metric_cannot_be_won_by_saying_less_or_by_copying(mark):
    assert mark("The baker warms the oven with both hands before dawn.").score == 1
    for reply in ("The baker has hands.", "The baker, the baker, the baker, the baker has hands.", ""):
        assert (mark(reply).score, mark(reply).checks[KEPT]) == (0, 0)
    copied = mark("Before dawn, the baker warms the oven with both hands.")
    assert (copied.score, copied.checks[PROVED], copied.checks[OWN_WORDS]) == (0, 1, 0)


def test_a_recurring_pattern_weighs_more_and_goes_into_the_feedback(mark):
    reply = "The baker does not warm the oven with both hands before dawn."
    plain, weighted = mark(reply), mark(reply, {Pattern.NEGATION: 4, Pattern.IDIOM: 1})
    assert (plain.checks[PROVED], plain.checks[PLAIN]) == (0, 1)
    assert 0 < weighted.score < plain.score == mark(reply, {Pattern.IDIOM: 9}).score
    assert Pattern.NEGATION.advice in weighted.feedback and Pattern.NEGATION.advice not in plain.feedback


def test_a_finding_becomes_a_repair_of_its_statement_from_the_source(studio_for, fixtures):
    studio = studio_for()
    finding = Finding(quote="warms the oven", reason="It is dense.", fix="Split it.", pattern=Pattern.LONG_SENTENCE)
    (exercise,) = Setter(studio, studio.models.runner(), fixtures[0], []).repair([finding])
    assert exercise.part.text.startswith("Before dawn") and exercise.part.fix == "It is dense. Split it."


def test_a_bootstrapped_demo_that_helps_unseen_topics_is_adopted_within_the_budget(studio_for, fixtures, capsys):
    studio, events = studio_for(), []
    report = optimize(studio, fixtures, emit=events.append)
    assert report.adopted and report.optimizer == "BootstrapFewShot"
    assert report.after > report.before + report.noise and report.checks[OWN_WORDS].gain > 0
    uses = {row.id: row.use for row in report.cases}
    assert (uses["baker/draft"], uses["farmer/draft"], uses["baker/mislabelled"]) == (
        "trained on",
        "held out",
        "left out",
    )
    assert "baker" in stored(studio) and "farmer" not in stored(studio)
    assert any(change.startswith("Demo added") for change in report.changes)

    assert isinstance(events[0], Notice) and f"at most {BUDGET}" in events[0].text
    assert len(studio.models.asked) == report.spent == [e for e in events if isinstance(e, Progress)][-1].done <= BUDGET
    assert not capsys.readouterr().out

    for job in jobs.JOBS:
        old, new = (prompt.of_job(job.instruction) for prompt in (built_in(), report.prompt))
        assert new == old or (any(demo.case for demo in new) and len(old) <= len(new) <= max(len(old), 3))
    assert studio.program_name() == report.program and studio.program_name("ollama/other") == DEFAULT
    assert any("baker" in demo.results[0].text for demo in studio.generator_for().write.demos)
    assert studio.generator.write.demos == jobs.demos()


def test_a_gain_on_the_training_topic_alone_is_not_adopted(studio_for, fixtures):
    studio = studio_for()
    studio.models.learns = lambda task: "baker" in task.text
    report = optimize(studio, fixtures)
    assert report.changes and not report.adopted and "noise" in report.reason
    assert not studio.programs.folder.exists()


def test_noise_and_a_check_that_gets_worse_both_stop_adoption():
    steady = Change.of([0.5] * 8, [0.5] * 8, [0.6] * 8)
    assert not objection(steady, {})
    assert "noise" in objection(Change.of([0.4] * 8, [0.6] * 8, [0.6] * 8), {})
    assert "noise" in objection(Change.of([0, 0, 0, 1], [0, 0, 0, 1], [1, 1, 0, 0]), {})
    assert PROVED in objection(steady, {PROVED: Change.of([1] * 8, [1] * 8, [0.8] * 8)})


def test_a_capable_model_reflects_with_gepa_on_the_recurring_patterns(studio_for, fixtures):
    studio = studio_for(capable=True)
    studio.failures.learn([Check.of("C2", [Finding(reason="", fix="", pattern=Pattern.IDIOM)])])
    report = optimize(studio, fixtures)
    assert report.adopted and report.optimizer == "GEPA" and len(studio.models.asked) == report.spent <= BUDGET
    assert studio.generator_for().write.signature.instructions == f"{WriteParts.instructions} {GUIDANCE}"
    attempts = [task.attempts for task, _ in studio.models.asked if hasattr(task, "attempts")]
    assert f"{OWN_WORDS} fails" in attempts[0] and not any("farmer" in text for text in attempts)
    assert Pattern.IDIOM.advice in studio.models.asked[0][1]["advice"]


@pytest.mark.parametrize(("capable", "step"), [(False, "WriteParts"), (True, "WriteParts"), (True, "ReviseGuidance")])
def test_an_outage_is_an_error_and_changes_nothing(studio_for, fixtures, capable, step):
    studio = studio_for(capable)
    models, outages = studio.models, iter([True])
    models.breaks = lambda name: name == step and len(models.asked) > 8 and next(outages, False)
    with pytest.raises(ModelError, match="down"):
        optimize(studio, fixtures)
    assert not studio.programs.folder.exists()


def test_a_users_text_reaches_a_prompt_only_when_shared(studio_for, fixtures, tmp_path):
    studio, own = studio_for(), write_cases(tmp_path / "own", "spy")
    studio.models.learns = lambda task: "baker" not in task.text
    report = optimize(studio, fixtures, own)
    assert {row.use for row in report.cases if row.id.startswith("own/")} == {"held out", "left out"}
    assert "spy" not in report.prompt.model_dump_json()
    assert optimize(studio, fixtures, own, share=True).adopted and "spy" in stored(studio)


def test_one_topic_is_too_few(studio_for, fixtures):
    with pytest.raises(InputError, match="Too few"):
        optimize(studio_for(), fixtures[:1])


def test_the_command_adopts_lists_and_rolls_back(studio_for, fixtures, monkeypatch):
    studio = studio_for()
    monkeypatch.setattr("optimize.commands.Studio", lambda settings: studio)
    monkeypatch.setattr(cases, "load_cases", lambda: fixtures)

    def call(*arguments):
        return CliRunner().invoke(cli, ["optimize", *arguments], catch_exceptions=False)

    result = json.loads(call("--json").stdout)
    assert result["adopted"] and result["after"] > result["before"] and result["cases"]
    listed = json.loads(call("list", "--json").stdout)
    assert (listed["name"], listed["state"]) == (result["program"], "in use")
    again = call().stdout
    assert re.search(rf"{OWN_WORDS} +\d", again) and f"runs keep the program {result['program']}" in again
    assert call("rollback").exit_code == 0 and studio.program_name() == DEFAULT
    assert "not in use" in call("list").stdout
    assert [call(*bad).exit_code for bad in (["rollback"], ["--budget", "3"], ["--share"])] == [2, 2, 2]

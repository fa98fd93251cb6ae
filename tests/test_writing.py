"""The real planner, writer, prover and judge around a scripted teacher."""

import re

import pytest

from knowledge.documents import read_text
from program.generator import Generator
from program.markdown import escape, render
from program.pipeline import run_lesson
from program.studio import Studio
from program.writing import jobs
from program.writing.concepts import subject
from program.writing.screen import runs
from signatures.checks import Check, Finding
from signatures.lesson import Brief
from signatures.patterns import Pattern
from signatures.runs import Request, Status
from tests import teacher
from tests.scripted import scripted_models

BRIEF = Brief(topic=teacher.TOPIC)


def spans_of(text=teacher.SOURCE):
    return read_text(text, "locks.md").spans


class Desk:
    """A generator whose teacher can be made to say given things, and which notes what it was asked."""

    def __init__(self, settings, embedder, prover):
        self.generator, self.asked, self.contexts, self.says = Generator(embedder, prover), [], [], {}
        self.models = scripted_models(settings, self.answer)
        self.runner = self.models.runner()

    def answer(self, name, task, context):
        if name != "WriteParts":
            return teacher.answer(name, task, context)
        self.asked.append(task)
        self.contexts.append(context)
        return {"text": self.says.get(task.text) or teacher.write(task)}

    def draft(self, brief=BRIEF, text=teacher.SOURCE):
        lesson = self.generator(brief=brief, spans=spans_of(text), runner=self.runner)
        self.asked.clear()
        return lesson


@pytest.fixture
def desk(settings, embedder, prover):
    return Desk(settings, embedder, prover)


def texts(lesson):
    return {statement.id: statement.text for statement in lesson.statements}


def test_a_lesson_has_every_part_and_cites_every_fact(desk):
    lesson = desk.draft()
    assert [s.role for s in lesson.sections] == ["why", "what", *["concept"] * 5, "how", "example", "takeaways", "next"]
    concepts = [section for section in lesson.sections if section.role == "concept"]
    assert [c.heading for c in concepts] == ["Chamber", "Mitre gate", "Paddle", "Pound", "Balance beam"]
    assert all(c.statements[0].kind == "definition" and "analogy" in {s.kind for s in c.statements} for c in concepts)
    assert all(s.cites for s in lesson.statements if s.kind in ("fact", "definition"))
    steps = [s.text for s in lesson.statements if s.layout == "step"]
    assert len(steps) == 5 and "steers" in steps[0] and "leaves" in steps[-1]
    assert "Staircase locks" in lesson.sections[-1].model_dump_json()


@pytest.mark.parametrize(
    "wrong",
    ["A narrow chamber is about 9 metres wide.", "A narrow chamber is not 2 metres wide.", "Text: chambers are fun."],
)
def test_a_wrong_wording_never_reaches_the_draft(desk, wrong):
    long = "A narrow chamber is about 2 metres wide from one wall to the other wall."
    desk.says[long] = wrong
    lesson = desk.generator(
        brief=BRIEF,
        spans=spans_of(teacher.SOURCE.replace("A narrow chamber is about 2 metres wide.", long)),
        runner=desk.runner,
    )
    assert long in [task.text for task in desk.asked]
    assert wrong not in texts(lesson).values()
    assert long in texts(lesson).values()


def test_a_draft_reports_the_faults_of_wordings_that_it_turned_down(desk):
    long = "A narrow chamber is about 2 metres wide from one wall to the other wall."
    desk.says[long] = "A narrow chamber is about 9 metres wide."
    lesson = desk.draft(text=teacher.SOURCE.replace("A narrow chamber is about 2 metres wide.", long))
    assert Pattern.CHANGED_NUMBER in lesson.rejected
    assert "rejected" not in lesson.model_dump()


def test_steps_come_from_the_passage_that_tells_the_flow_and_a_weak_try_is_replaced(desk, monkeypatch):
    prose, write, tries = re.sub(r"\n\d\. ", " ", teacher.SOURCE), teacher.write, []

    def side_facts_first(task):
        tries.extend([task.text] * (task.job == jobs.STEPS.instruction))
        first = task.job == jobs.STEPS.instruction and len(tries) == 1
        return "1. Most locks have stone walls.\n2. A lock joins two levels.\n3. Locks help." if first else write(task)

    monkeypatch.setattr(teacher, "write", side_facts_first)
    steps = [s.text for s in desk.draft(text=prose).statements if s.layout == "step"]
    assert "steers the boat" in tries[0] and len(tries) > 1
    assert len(steps) >= 3 and not any("stone" in step for step in steps)


def test_a_teacher_that_only_copies_gets_one_fact_in_five(desk):
    long = teacher.SOURCE.replace(". A ", " in nearly every part of the country. A ")
    facts = [s for s in desk.draft(text=long).statements if s.kind in ("fact", "definition")]
    copied = [s for s in facts if runs(s.text) & runs(long)]
    assert 0 < len(copied) <= len(facts) / 5


def test_code_and_formulas_are_copied_by_code(desk):
    source = (
        teacher.SOURCE + "\n## Water used\n\nThe volume V follows from the area A and the height H:\n\n$$V = A × H$$\n"
    )
    (formula,) = {s.text for s in desk.draft(text=source).statements if s.kind == "code"}
    assert formula == "V = A × H"


def test_a_term_that_the_source_leaves_undefined_gets_marked_background(desk):
    source = teacher.SOURCE.replace("covers a hole", "covers a culvert").replace("flow through", "enter the culvert")
    lesson = desk.draft(text=source)
    (gloss,) = [s for s in lesson.statements if s.kind == "background" and s.term == "culvert"]
    assert not gloss.cites
    assert "(not from your sources)" in render(lesson)


def test_audience_advice_and_required_points_reach_the_lesson(desk):
    brief = Brief(topic=teacher.TOPIC, audience="children", pitfalls=["Use no idioms."], must_cover=["steep hills"])
    assert any("steep hills" in text for text in texts(desk.draft(brief)).values())
    assert {(c["reader"], c["advice"]) for c in desk.contexts} == {("children", "Use no idioms.")}


def test_a_repair_changes_only_what_failed(desk):
    lesson = desk.draft()
    fact = next(s for s in lesson.statements if "2 metres" in s.text)
    sound, fact.text = texts(lesson), fact.text.replace("2", "7")
    finding = Finding(
        quote=fact.text, reason="No 7.", fix="Copy it.", pattern=Pattern.CHANGED_NUMBER, statement=fact.id
    )
    repaired = desk.generator.repair(BRIEF, spans_of(), lesson, [Check.of("C1", [finding])], desk.runner)
    assert texts(repaired) == sound
    assert [task.fix for task in desk.asked] == ["No 7. Copy it."]


def test_a_missing_example_plans_that_section_again(desk):
    lesson = desk.draft()
    finding = Finding(reason="No case.", fix="Add one.", pattern=Pattern.NO_EXAMPLE)
    repaired = desk.generator.repair(BRIEF, spans_of(), lesson, [Check.of("C5", [finding])], desk.runner)
    assert {task.job for task in desk.asked} == {jobs.STORY.instruction}
    assert [old.role for old, new in zip(lesson.sections, repaired.sections, strict=True) if old != new] == ["example"]


def test_a_refresh_follows_a_changed_number_and_takes_in_new_material(desk):
    lesson = desk.draft()
    edited = teacher.SOURCE.replace("2 metres wide", "4 metres wide")
    spans = spans_of(edited.replace("Most locks have", "A canal lock needs no pump. Most locks have"))
    new = {span.id for span in spans} - {span.id for span in spans_of()}
    refreshed = desk.generator.refresh(BRIEF.model_copy(update={"new_spans": list(new)}), spans, lesson, desk.runner)
    before, after = set(texts(lesson).values()), set(texts(refreshed).values())
    assert before - after == {"A narrow chamber is about 2 metres wide."}
    assert after - before == {"A narrow chamber is about 4 metres wide.", "A canal lock needs no pump."}


@pytest.mark.parametrize(
    ("capable", "demo_mode", "failed", "requests"),
    [
        (False, None, [], None),
        (True, None, [], 5),
        (True, "accuracy_failure", ["C1"], 7),
        (False, "jargon_failure", ["C3"], None),
    ],
)
def test_the_whole_program_ships(settings, embedder, prover, tmp_path, capable, demo_mode, failed, requests):
    settings.demo_mode = demo_mode
    studio = Studio(settings, scripted_models(settings, teacher.answer, capable))
    studio.embedder, studio.prover = embedder, prover
    (tmp_path / "locks.md").write_text(teacher.SOURCE)
    record = run_lesson(studio, Request(topic=teacher.TOPIC, sources=["locks.md"], web=False))
    assert (record.status, record.known_issues) == (Status.SHIPPED, [])
    assert [check.id for check in record.attempts[0].checks if check.status == "FAIL"] == failed
    assert len(record.attempts) == 1 + len(failed)
    assert all(s.proved for s in record.statements if s.cites)
    assert requests is None or record.usage.requests <= requests


@pytest.mark.parametrize(
    ("topic", "name"),
    [
        ("Introduction to RAG (Retrieval)", "RAG"),
        ("What is a system prompt?", "a system prompt"),
        ("C++ / C#", "C++ / C#"),
    ],
)
def test_the_subject_of_a_topic(topic, name):
    assert subject(topic) == name


def test_text_stays_text_in_markdown():
    assert escape("# <b>x</b> [1](y) `a*b` __x__ a_b") == r"\# \<b>x\</b> \[1\](y) `a*b` \_\_x\_\_ a_b"

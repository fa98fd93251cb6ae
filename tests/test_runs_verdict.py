from itertools import pairwise

import pytest

from program import verdict
from program.checks.text import parse_lesson
from program.edits import read_edit, with_issues
from program.markdown import render
from signatures.checks import SIX, Check, Finding
from signatures.lesson import Lesson, Section, Statement
from signatures.runs import Attempt
from signatures.sources import Span


def fact(number, **fields):
    text = f"The tank holds {number} litres."
    cite = Span(source="tank.md", text=text, place=f"line {number}").cite()
    return Statement(**{"id": f"s{number}", "kind": "fact", "text": text, "cites": [cite], "proved": True, **fields})


def lesson_of(*statements):
    return Lesson(title="Tanks", sections=[Section(role="what", heading="What it is", statements=list(statements))])


def attempt(**faults):
    def check(id):
        return Check.of(id, [Finding(reason="Wrong.", fix="Mend it.", statement=s) for s in faults.get(id, [])])

    return Attempt(number=1, lesson="", judged=True, checks=[check(id) for id in SIX], form=check("FORM"))


def test_only_six_passes_and_the_form_gate_pass():
    skipped = attempt()
    skipped.checks[3] = Check.not_run("C4", "No model.")
    assert verdict.passed(attempt())
    assert not any(map(verdict.passed, [skipped, attempt(FORM=[""]), attempt(C6=[""]), Attempt(number=1, lesson="")]))
    assert verdict.check_issues(skipped) == ["Required concepts: not checked. No model."]


@pytest.mark.parametrize(
    ("first", "count", "issue"),
    [
        ({}, 2, None),
        ({}, 3, "3 of 20 facts were cut"),
        ({"kind": "definition", "term": "tank"}, 1, "the definition of “tank” was cut"),
        ({"layout": "step"}, 1, "a step was cut"),
    ],
)
def test_which_cuts_are_known_issues(first, count, issue):
    lesson = lesson_of(fact(0, **first), *map(fact, range(1, 20)))
    issues = verdict.cut_issues(lesson, lesson.statements[:count])
    assert [issue in line for line in issues] == ([True] if issue else [])


def test_what_follows_a_cut_keeps_its_own_list_item():
    lesson = lesson_of(fact(1, layout="step"), fact(2, layout="step", proved=False), fact(3))
    cut = verdict.without(lesson, verdict.unproved(lesson, attempt()))
    assert [(s.id, s.layout) for s in cut.statements] == [("s1", "step"), ("s3", "step")]


def test_where_nothing_can_be_proved_only_findings_are_cut():
    lesson = lesson_of(fact(1, proved=False), fact(2, proved=False))
    assert [s.id for s in verdict.unproved(lesson, attempt(C1=["s2"]))] == ["s2"]


def test_the_best_attempt_is_the_one_nearest_to_shipping_clean():
    lesson = lesson_of(*map(fact, range(20)))
    best_first = [
        attempt(),
        attempt(C1=["s1"]),
        attempt(C3=[""]),
        attempt(C1=["s1", "s2", "s3"]),
        attempt(C2=[""], C3=[""]),
    ]
    assert all(one < other for one, other in pairwise(verdict.shortfall(lesson, a) for a in best_first))


def test_known_issues_stand_at_the_top_and_can_be_taken_off():
    lesson, issues = lesson_of(fact(1)), verdict.check_issues(attempt(C2=[""] * 5))
    boxed = with_issues(render(lesson), issues)
    assert boxed == render(lesson.model_copy(update={"known_issues": issues}))
    assert parse_lesson(boxed).issues == issues
    assert with_issues(boxed, []) == render(lesson)


def test_an_edit_keeps_unchanged_statements_and_the_citations_of_changed_ones():
    lesson = lesson_of(fact(1), fact(2, kind="definition", term="tank"))
    first, second = read_edit(render(lesson).replace("holds 2", "holds 9"), lesson).statements
    assert (first.id, first.proved) == ("s1", False)
    assert (second.text, second.term, second.cites) == ("The tank holds 9 litres.", "tank", lesson.statements[1].cites)

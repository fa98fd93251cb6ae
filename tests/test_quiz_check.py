"""Checking anybody's quiz against its lesson."""

import pytest

from program.quiz.maker import QuizMaker
from program.quiz.solver import order_of
from program.quiz.wording import claim
from signatures.errors import ModelError
from signatures.quiz import Question
from tests import quizzer
from tests.scripted import scripted_models

LESSON = """# Bread

Bread is made from flour. Bread is also made from water.

Yeast turns sugar into gas. A hot oven makes the crust golden.
"""
YEAST = Question(question="Yeast turns sugar into ____.", options=["salt", "gas", "oil", "ice"], answer=1)


@pytest.fixture
def check(settings, prover, embedder):
    def check(question, reply=quizzer.solve, lesson=LESSON):
        check.tasks = []

        def answer(name, task, context):
            check.tasks.append(task)
            return reply(task)

        runner = scripted_models(settings, answer).runner()
        return QuizMaker(settings, prover, embedder).check(lesson, [question], runner)

    return check


def changed(**fields):
    return YEAST.model_copy(update=fields)


def test_the_solver_sees_the_same_text_whatever_the_key(check):
    assert check(YEAST).status == "PASS"
    seen = check.tasks
    (finding,) = check(changed(answer=2, explanation="It is oil.", evidence="Oil.")).findings
    assert check.tasks == seen
    assert finding.reason == "Question 1: The key is “C) oil”, but the solver chose “B) gas”."
    assert (finding.quote, finding.line) == ("Yeast turns sugar into gas.", 5)


def test_a_second_right_option_fails_the_question(check):
    question = Question(question="Bread is made from ____.", options=["flour", "sand", "water", "wood"], answer=0)
    (finding,) = check(question, lambda task: {"choice": "A"}).findings
    assert "also supports “C) water”" in finding.reason


def test_what_the_model_knows_from_elsewhere_does_not_count(check):
    question = Question(question="What is the capital of France?", options=["Paris", "Rome"], answer=0)
    assert "does not cover" in check(question, lambda task: {"choice": "A"}).findings[0].reason


def test_a_favourite_letter_does_not_decide(check):
    def biased(task):
        right = quizzer.solve(task)["choice"]
        return {"choice": "A", "odds": dict.fromkeys("ABCD", -6.0) | {right: -1.0, "A": -0.5}}

    assert check(YEAST, biased).status == "PASS"
    assert len({task.question for task in check.tasks}) == 2
    assert check(changed(answer=0), biased).status == "FAIL"


def test_style_rules_do_not_bind_another_authors_question(check):
    question = Question(question="Bread is made from ____.", options=["flour", "water", "all of the above"], answer=2)
    assert check(question, lambda task: {"choice": "C"}).status == "PASS"


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"answer": 4}, "count from 0 to 3"),
        ({"answer": -1}, "count from 0 to 3"),
        ({"options": ["gas"]}, "2 to 6 options"),
        ({"options": ["gas", "Gas."]}, "are the same"),
        ({"question": " "}, "empty"),
    ],
)
def test_a_malformed_question_fails_without_a_model(check, fields, reason):
    assert reason in check(changed(**fields)).findings[0].reason
    assert not check.tasks


@pytest.mark.parametrize("lesson", ["", "What is bread?"])
def test_a_lesson_that_states_nothing_confirms_nothing(check, lesson):
    assert check(YEAST, lesson=lesson).status == "FAIL"


def test_an_unusable_reply_is_an_error_and_not_a_verdict(check):
    with pytest.raises(ModelError):
        check(YEAST, lambda task: None)


def test_options_about_other_options_keep_their_meaning_when_turned():
    assert order_of(["w", "x", "y", "z"], turned=True) == [2, 3, 0, 1]
    assert order_of(["w", "x", "y", "All of the above"], turned=True) == [1, 2, 0, 3]
    assert order_of(["w", "x", "y", "Both A and B"], turned=True) == [0, 1, 2, 3]


def test_an_option_is_read_as_a_claim():
    assert claim("Mix ____ with ____.", "flour; water") == "Mix flour with water."
    assert claim("Which of these is a grain?", "Rye") == "Rye is a grain."

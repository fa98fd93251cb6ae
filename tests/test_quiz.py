"""Writing a quiz: which facts it asks about, what it rejects, and what it costs."""

import pytest

from program.markdown import render
from program.quiz import style
from program.quiz.demos import APPLY
from program.quiz.drafts import Drafter
from program.quiz.facts import list_facts, spread
from program.quiz.maker import QuizMaker
from signatures.lesson import Brief, Lesson, Section, Statement
from signatures.quiz import Question
from signatures.quizzing import QuestionResult
from tests import quizzer
from tests.scripted import scripted_models

BRIEF = Brief(topic="Bread")
FACTS = {
    "what": ["Bread is a food made from flour.", "Wheat grows in wide open fields."],
    "concept": [
        "Yeast turns sugar into tiny bubbles.",
        "Salt gives the loaf its flavor.",
        "Cold air slows the rising.",
    ],
    "how": ["Bakers press the dough with their fingers.", "A hot oven makes the crust golden."],
}
NEVER = [
    Statement(id="b", kind="background", text="A mill is a building that grinds grain.", proved=True),
    Statement(id="a", kind="analogy", text="Dough is like a soft rubber balloon."),
    Statement(id="l", kind="link", text="Next we look at the whole kitchen."),
    Statement(id="u", kind="fact", text="Bread was invented by sailors in winter."),
]


def bread(facts=FACTS):
    sections = [
        Section(
            role=role,
            heading=role.title(),
            statements=[Statement(id=f"{role}{n}", kind="fact", text=t, proved=True) for n, t in enumerate(texts)],
        )
        for role, texts in facts.items()
    ]
    sections[0].statements += NEVER
    return Lesson(title="Bread", sections=sections)


@pytest.fixture
def make(settings, prover, embedder):
    def make(answer=quizzer.answer, lesson=None, capable=False, keep=()):
        make.asked = []

        def noted(name, task, context):
            make.asked.append((name, task))
            return answer(name, task, context)

        make.runner = scripted_models(settings, noted, capable).runner()
        maker = QuizMaker(settings, prover, embedder)
        return maker(lesson=lesson or bread(), brief=BRIEF, runner=make.runner, keep=keep)

    return make


def spoiling(change, when=lambda task: True):
    def answer(name, task, context):
        reply = quizzer.answer(name, task, context)
        return reply | change(reply) if name == "WriteQuestions" and when(task) else reply

    return answer


def test_a_clean_quiz_takes_two_requests_of_a_capable_model(make):
    quiz = make(capable=True)
    assert make.runner.usage.requests == 2
    assert [len(question.options) for question in quiz] == [4] * 5
    assert quiz[-1].applied
    assert {question.statements[0][:-1] for question in quiz} == set(FACTS)
    assert all(q.options[q.answer] in q.evidence and q.explanation for q in quiz)
    assert len({question.answer for question in quiz}) > 1


def test_a_small_model_solves_no_spare_and_gives_the_same_quiz_twice(make):
    quiz = make()
    assert [name for name, _ in make.asked].count("SolveQuestions") == 5
    assert make() == quiz


def test_a_question_with_a_wrong_key_is_replaced(make):
    def swap(reply):
        return {"answer": "sailors", "wrong": [reply["answer"], *reply["wrong"]]}

    quiz = make(spoiling(swap, lambda task: "Yeast" in task.fact or "Salt" in task.fact))
    assert len(quiz) == 5
    assert not any("sailors" in question.options for question in quiz)


def test_nothing_is_kept_that_the_solver_does_not_choose(make):
    assert make(lambda name, task, _: quizzer.write(task) if name == "WriteQuestions" else {"choice": "X"}) == []


def test_a_thin_lesson_gets_fewer_questions_and_none_on_what_is_unproved(make):
    quiz = make(lesson=bread({"what": FACTS["what"]}))
    assert sorted(question.evidence for question in quiz) == FACTS["what"]
    assert {task.fact for name, task in make.asked if name == "WriteQuestions"} == set(FACTS["what"])


def test_a_spare_fills_the_place_of_an_applied_question_that_cannot_be_written(make):
    quiz = make(lambda name, task, context: None if task.job == APPLY else quizzer.answer(name, task, context))
    assert [question.applied for question in quiz] == [False] * 5


def test_kept_questions_stay_until_their_evidence_changes(make):
    quiz = make()
    assert make(keep=quiz) == quiz
    assert not make.asked
    lesson = bread()
    changed = next(statement for statement in lesson.statements if statement.text == quiz[0].evidence)
    changed.text = "Bakers sell their rolls every morning."
    after = make(lesson=lesson, keep=quiz)
    assert after[:4] == quiz[1:]
    assert after[4].evidence not in [question.evidence for question in quiz]


def test_an_unproved_explanation_gives_way_to_the_lessons_words(make):
    quiz = make(spoiling(lambda reply: {"why": "Kings ate 40 of them a day."}))
    assert len(quiz) == 5
    assert all(question.explanation.endswith(f"says: {question.evidence}") for question in quiz)


def test_definitions_give_gaps_and_wrong_options_when_the_model_does_not(make, prover):
    meanings = {
        "yeast": "Yeast is a tiny living thing that makes gas.",
        "dough": "Dough is a soft mix of flour and water.",
        "crust": "Crust is the hard outside of a loaf.",
        "gluten": "Gluten is the stretchy part of wheat.",
    }
    lesson = bread({"what": list(meanings.values())})
    for statement, term in zip(lesson.statements, meanings, strict=False):
        statement.kind, statement.term = "definition", term
    quiz = make(lambda name, task, _: None if name == "WriteQuestions" else quizzer.solve(task), lesson)
    assert sorted(question.options[question.answer].lower() for question in quiz) == sorted(meanings)
    assert quiz[0].question == "Fill the gap. ____ is a tiny living thing that makes gas."
    assert sorted(quiz[0].options) == ["Crust", "Dough", "Gluten", "Yeast"]
    assert quiz[0].explanation.endswith(f"Compare: {meanings['dough']}")

    facts = list_facts(lesson)
    key = "A soft mix of flour and water"
    reply = QuestionResult(id="", question="What is dough?", answer=key, why="", wrong=["A cake", "A nut", "A pan"])
    question = Drafter(prover, render(lesson), facts, BRIEF.audience, False).build(reply, facts[1], applied=False)
    assert "The hard outside of a loaf" in question.options


def test_a_fact_comes_with_what_it_leans_on():
    lesson = bread(
        {"how": ["Yeast is a living thing.", "It makes the dough rise slowly.", "Start the oven timer with:"]}
    )
    lesson.sections[0].statements.insert(3, Statement(id="c", kind="code", text="timer 40", proved=True))
    assert [fact.text for fact in list_facts(lesson)] == [
        "Yeast is a living thing.",
        "Yeast is a living thing. It makes the dough rise slowly.",
        "Start the oven timer with: `timer 40`",
    ]


def test_a_repeated_idea_is_chosen_last(embedder):
    twins = ["Bread is a food made from flour.", "Bread is a food that is made of flour."]
    picked = spread(list_facts(bread({"what": [*twins, *FACTS["how"]]})), [], "Bread", embedder, 3)
    assert sum(fact.text in twins for fact in picked) == 1


@pytest.mark.parametrize(
    ("key", "offered", "chosen"),
    [
        ("Flour", ["flour.", "Rice", "Sand", "Milk"], ["Rice", "Sand", "Milk"]),
        ("Flour", ["All of the above", "Rice", "Sand", "Both A and B"], []),
        ("Flour that is ground from wheat", ["Rice", "Sand", "Milk"], []),
        ("Rye", ["Rice from the far south", "Sand from a river bed", "Milk from a brown cow"], []),
        ("Make gas", ["They sleep", "They burn", "They melt"], []),
        ("Bread", ["Rice", "Sand", "Milk"], []),
        ("`-L`", ["`-l`", "`-r`", "`-f`"], ["`-l`", "`-r`", "`-f`"]),
    ],
)
def test_the_key_cannot_be_told_from_its_form(key, offered, chosen):
    assert style.choose_wrong("What goes into bread?", key, offered) == chosen


@pytest.mark.parametrize("stem", ["Which is not a grain?", "What does the passage say of salt?", "Salt?"])
def test_an_unfair_stem_is_refused(stem):
    assert style.stem_fault(stem)


def test_shuffling_keeps_the_key_and_favours_no_place():
    shuffled = [style.shuffle(Question(question=f"Q{n}", options=list("kxyz"), answer=0)) for n in range(200)]
    assert all(question.options[question.answer] == "k" for question in shuffled)
    assert all(35 < [question.answer for question in shuffled].count(place) < 65 for place in range(4))

"""A quiz as its taker meets it: quiz.md and the `quiz` command."""

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from cli import cli
from memory.proofs import dump_proof
from memory.runs import Runs
from program.quiz.markdown import render_quiz
from signatures.lesson import Lesson
from signatures.proof import ProofFile
from signatures.quiz import Question
from signatures.runs import Record, Request, Status

QUIZ = [
    Question(
        question="What makes dough rise?",
        options=["Salt", "Yeast", "Oil", "Ice"],
        answer=1,
        explanation="Yeast fills it with gas.",
        evidence="Yeast makes bubbles.",
    ),
    Question(question="Where is bread baked?\x1b[2J", options=["Oven", "Sink", "Field", "Mill"], answer=0),
]


@pytest.fixture
def play(home):
    for run_id, quiz in (("bare00", []), ("abc123", QUIZ)):
        request = Request(topic="Bread")
        Runs(home).save(Record(run_id=run_id, status=Status.SHIPPED, topic="Bread", request=request, quiz=quiz))
    return lambda run, keys="": CliRunner().invoke(cli, ["quiz", run], input=keys)


def test_answers_stand_apart_from_questions():
    questions, answers = render_quiz("Bread", QUIZ).split("## Answers")
    assert "- B) Yeast" in questions
    assert "gas" not in questions
    assert "bubbles" not in questions
    assert "**1.** B) Yeast\n\nYeast fills it with gas.\n\n> From the lesson: Yeast makes bubbles." in answers


def test_markup_in_a_question_stays_text():
    text = "<script>x</script> [a](b)\n# c"
    question = Question(question=text, options=[text, "b"], answer=0, explanation=text, evidence=f"# {text}")
    page = MarkdownIt().render(render_quiz(text, [question]))
    assert "<script" not in page
    assert "<a " not in page
    assert page.count("<h1>") == 1


def test_playing_marks_each_answer(play):
    result = play("abc", "yeast\ne\nb\nC\n")
    assert result.exit_code == 0
    assert result.output.count("Type one letter") == 2
    assert "Right.\nYeast fills it with gas.\nFrom the lesson: Yeast makes bubbles." in result.output
    assert "The answer is A) Oven" in result.output
    assert result.output.endswith("Score: 1 of 2\n")
    assert "[2J" in result.output
    assert "\x1b" not in result.output


@pytest.mark.parametrize("keys", ["b\nq\n", "b\n"])
def test_stopping_early_gives_the_score_so_far(play, keys):
    assert play("last", keys).output.endswith("Score: 1 of 1 (1 not answered)\n")


def test_an_output_folder_plays_without_its_run(play, tmp_path):
    proof = ProofFile(topic="Bread", lesson=Lesson(title="Bread", sections=[]), quiz=QUIZ)
    (tmp_path / "proof.json").write_text(dump_proof(proof, tmp_path))
    assert play(str(tmp_path), "b\na\n").output.endswith("Score: 2 of 2\n")


@pytest.mark.parametrize(("run", "message"), [("bare", "has no quiz"), ("zzz", "no run"), (".", "proof.json")])
def test_a_missing_quiz_is_explained(play, run, message):
    result = play(run)
    assert result.exit_code == 2
    assert message in result.output

"""`quiz`: plays a run's quiz in the terminal."""

from pathlib import Path
from string import ascii_uppercase

import click

from delivery.terminal import inert
from memory.proofs import PROOF, read_proof
from memory.runs import Runs
from program.quiz.markdown import lettered, reasons
from program.settings import load_settings
from signatures.errors import InputError
from signatures.quiz import Question

STOP = "Q"


@click.command("quiz")
@click.argument("run")
def command(run: str) -> None:
    """Play a run's quiz. RUN is a run id, `last`, or a lesson's output folder.

    \b
    Example:
      lessonproof quiz output/http-redirects
    """
    topic, questions = find_quiz(run)
    if not questions:
        raise InputError(f"The lesson on {topic!r} has no quiz. Run it again without --no-quiz.")
    click.secho(f"Quiz: {inert(topic)}", bold=True)
    marks = []
    for number, question in enumerate(questions, 1):
        click.secho(f"\n{number} of {len(questions)}. {inert(question.question)}", bold=True)
        if (choice := ask(question)) is None:
            break
        marks.append(choice == question.answer)
        explain(question, right=marks[-1])
    left = len(questions) - len(marks)
    click.secho(f"\nScore: {sum(marks)} of {len(marks)}" + f" ({left} not answered)" * bool(left), bold=True)


def find_quiz(run: str) -> tuple[str, list[Question]]:
    path = Path(run).expanduser()
    if path.is_dir() or path.name in (PROOF, "quiz.md"):
        proof = read_proof((path if path.is_dir() else path.parent) / PROOF)
        return proof.topic, proof.quiz
    record = Runs(load_settings().home).get(run)
    return record.topic, record.quiz


def ask(question: Question) -> int | None:
    """The chosen option, or None when the player stops or the input ends."""
    letters = list(ascii_uppercase[: len(question.options)])
    for index in range(len(letters)):
        click.echo(f"  {inert(lettered(question, index))}")
    prompt = f"Your answer ({letters[0]}-{letters[-1]}, or {STOP} to stop)"
    while True:
        try:
            reply = click.prompt(prompt).strip(" ).").upper()
        except click.Abort:
            return None
        if reply == STOP:
            return None
        if reply in letters:
            return letters.index(reply)
        click.echo(f"Type one letter: {', '.join(letters)}.")


def explain(question: Question, right: bool) -> None:
    if right:
        click.secho("Right.", fg="green")
    else:
        click.secho(f"Not quite. The answer is {inert(lettered(question, question.answer))}", fg="red")
    for reason in filter(None, reasons(question)):
        click.echo(inert(reason))

"""A quiz as Markdown, with the answers apart from the questions."""

from string import ascii_uppercase

from program.markdown import escape
from signatures.quiz import Question


def lettered(question: Question, index: int) -> str:
    return f"{ascii_uppercase[index]}) {question.options[index]}"


def reasons(question: Question) -> tuple[str, str]:
    """The explanation, and the evidence unless the explanation already quotes it."""
    quoted = question.evidence in question.explanation
    return question.explanation, "" if quoted else f"From the lesson: {question.evidence}"


def render_quiz(topic: str, questions: list[Question]) -> str:
    parts = [f"# Quiz: {escape(topic)}"]
    if not questions:
        return f"{parts[0]}\n\nThis lesson has no checked questions.\n"
    parts += ["Choose one answer for each question. The answers are at the end.", "## Questions"]
    for number, question in enumerate(questions, 1):
        options = (f"- {escape(lettered(question, index))}" for index in range(len(question.options)))
        parts += [f"**{number}.** {escape(question.question)}", "\n".join(options)]
    parts += ["---", "## Answers"]
    for number, question in enumerate(questions, 1):
        parts.append(f"**{number}.** {escape(lettered(question, question.answer))}")
        explanation, evidence = map(escape, reasons(question))
        parts += [explanation, evidence and f"> {evidence}"]
    return "\n\n".join(filter(None, parts)) + "\n"

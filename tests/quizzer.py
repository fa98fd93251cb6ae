"""A scripted quiz model: it blanks a word of each fact, and solves by finding the sentence in the passage."""

import re

from program.quiz.demos import APPLY

SIGNATURES = ("WriteQuestions", "SolveQuestions")
BLANK = "____"
CASE = "Mina reads her notes to Omar. "
WRONG = ["lanterns", "biscuits", "volcanoes", "trumpets"]


def answer(signature_name, task, context):
    return write(task) if signature_name == "WriteQuestions" else solve(task)


def write(task):
    words = re.findall(r"(?<![`\w-])[A-Za-z]+(?![`\w-])", task.fact)
    key = max(reversed(words), key=lambda word: (task.fact.lower().count(word.lower()[:5]) == 1, len(word)))
    stem = re.sub(rf"\b{key}\b", BLANK, task.fact)
    return {"question": CASE * (task.job == APPLY) + stem, "answer": key, "why": task.fact, "wrong": WRONG}


def solve(task):
    stem, *options = task.question.removeprefix(CASE).removeprefix("Fill the gap. ").split("\n")
    passage = task.passage.replace("`", "").lower()
    for option in options:
        if stem.replace(BLANK, option[3:]).replace("`", "").lower() in passage:
            return {"choice": option[0]}
    return {"choice": "X"}

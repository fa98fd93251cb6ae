"""A scripted teacher, with a source whose sentences are short enough for it to repeat without copying."""

import re

from knowledge.sentences import split_sentences
from program.writing import jobs
from tests import quizzer

TOPIC = "Canal locks"
SOURCE = """# Canal locks

A canal lock is a basin that lifts boats. A lock joins two levels of water. Most locks have stone or brick walls.

## Why locks matter

Canal locks matter because land is seldom flat. Locks let heavy boats cross high hills. Locks help towns trade with
distant ports.

## The chamber

A **chamber** is the basin between the two gates. A narrow chamber is about 2 metres wide.

## The gates

A **mitre gate** is a door that holds water back. A mitre gate points toward the higher water. The water pushes a mitre
gate tightly shut. A mitre gate is often made of oak.

## The paddles

A **paddle** is a panel that covers a hole. A raised paddle lets water flow through. A lowered paddle stops the flow of
water. A paddle is raised with a metal handle.

## The pounds

A **pound** is the water between two locks. A long pound can feed many locks. A short pound can run dry in summer. A
pound often gets water from a lake.

## The beam

A **balance beam** is a long wooden arm. The balance beam sticks out from a gate. A person pushes the balance beam by
hand. The balance beam makes a gate easy to move.

## How a lock works

1. The crew steers the boat into the chamber.
2. The crew closes the lower gates behind the boat.
3. The crew raises the paddles at the top.
4. Water flows in and lifts the boat.
5. The crew opens the upper gates and leaves.

## A worked example

Suppose that Nadia takes her boat uphill today. First, Nadia moves her boat into the chamber. Then Nadia closes the
gates behind her boat. Next, Nadia opens the paddles at the top. The water flows in for 8 minutes. The water lifts her
boat by 3 metres. As a result, Nadia reaches the upper pound.

## Staircase locks

Some steep hills have several locks in a row. Such locks share their gates.
"""
IMAGES = ("bath", "door", "tap", "road", "handle", "ladder", "bucket")


def write(task):
    if task.job == jobs.OPEN.instruction:
        return "Imagine that you steer a boat along a canal. A hill is in your way. How can your boat go up?"
    if task.job == jobs.COMPARE.instruction:
        image = IMAGES[(len(task.term) + sum(map(ord, task.term + task.id))) % len(IMAGES)]
        return f"Think of a {image} in your own home. You know well what it does for you. The {task.term} is like that."
    if task.job == jobs.GLOSS.instruction:
        return f"A {task.term} is a small, simple thing that people build."
    if task.job == jobs.SWAP.instruction:
        return task.term
    if task.job == jobs.BENEFIT.instruction:
        return f"{task.start} understand what you see."
    if task.job == jobs.STEPS.instruction:
        return "\n".join(f"{n}. {step}" for n, step in enumerate(split_sentences(task.text)[:5], 1))
    if task.job == jobs.STORY.instruction:
        return f"Imagine that Omar tries this on Monday. {task.text} In the end, Omar has his result."
    return re.sub(r"^(\w[\w ]*): ", r"\1 means ", task.text)


def answer(signature_name, task, context):
    """Answers every signature of a run, as a model that makes no mistakes would."""
    if signature_name == "WriteParts":
        return {"text": write(task)}
    if signature_name in quizzer.SIGNATURES:
        return quizzer.answer(signature_name, task, context)
    if signature_name == "ReviewLesson":
        return {"checks": [{"id": f"C{n}", "findings": [], "status": "PASS"} for n in range(1, 7)], "supported": []}
    return {"answer": "A"}

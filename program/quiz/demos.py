"""The kinds of question, and examples of each. Their subjects are unlike any lesson's, so none leaks into a quiz."""

import dspy

from signatures.quizzing import QuestionResult, QuestionTask, SolveResult, SolveTask

RECALL = "Ask about the main point of the fact."
APPLY = (
    "Invent a concrete new case that the fact settles. Ask what happens in it, or what to use. Do not state the fact."
)
# Left to itself, a small model asks for recall again. A name to begin with, and this form, make it tell a case.
NAMES = ("Asha", "Tomas", "Lena", "Kofi", "Yuki", "Sara", "Ravi", "Nadia")
CASE_FORM = r"[a-z][^\n?]+\. (What|Which|Why|How|Where|Who) [^\n?]+\?"
QUESTION_FORM = r"[A-Z][^\n?]+\?"


def _demo(job: str, fact: str, question: str, answer: str, why: str, wrong: str) -> dspy.Example:
    return dspy.Example(
        tasks=[QuestionTask(id="1", job=job, fact=fact)],
        results=[QuestionResult(id="1", question=question, answer=answer, why=why, wrong=wrong.split(" | "))],
    )


WRITING = (
    _demo(
        RECALL,
        "Keels are long fins under boats that stop the wind from pushing them sideways.",
        "What do keels do for boats?",
        "They stop sideways movement",
        "A keel keeps the wind from pushing a boat sideways.",
        "They stop forward movement | They catch the wind from behind | They hold the sails in place"
        " | They pump water off the deck",
    ),
    _demo(
        RECALL,
        "Potters dry a pot slowly before firing, because trapped water can crack it.",
        "Why do potters dry a pot slowly before firing?",
        "To avoid cracks",
        "Water that is trapped in a pot can crack it.",
        "To keep it soft | To make it larger | To trap more water | To change its color",
    ),
    _demo(
        APPLY,
        "A tighter guitar string makes a higher sound.",
        "Mina turns a peg on her guitar, and one string gets tighter. What happens to its sound?",
        "It gets higher",
        "Mina's string is tighter, so its sound is higher.",
        "It gets lower | It stays the same | It stops at once | It gets quieter",
    ),
    _demo(
        APPLY,
        "Castling is a chess move that puts the king in a safer place.",
        "Omar sees that a queen will soon attack his king. Which move can make his king safer?",
        "Castling",
        "Omar needs a safer place for his king, and castling gives it one.",
        "Promotion | Forking | Pinning | Resigning",
    ),
    _demo(
        APPLY,
        "Spiders need silk to build webs.",
        "Ines finds a spider that can no longer make silk. What will she see?",
        "It builds no webs",
        "This spider has no silk, and spiders need silk to build webs.",
        "It builds larger webs | It builds webs faster | It builds webs from leaves | It builds the same webs",
    ),
)

SOLVING = (
    dspy.Example(
        tasks=[
            SolveTask(
                id="1",
                passage="Potters shape wet clay on a wheel. A kiln then bakes the pot hard.",
                question="A pot becomes hard in ____.\nA. water\nB. a wheel\nC. a kiln\nD. the sun",
            )
        ],
        results=[SolveResult(id="1", choice="C")],
    ),
)

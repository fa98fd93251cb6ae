"""The kinds of question, and examples of each. Their subjects are unlike any lesson's, so none leaks into a quiz."""

import dspy

from signatures.quizzing import QuestionResult, QuestionTask, SolveResult, SolveTask

RECALL = "Ask what, why or how about the fact."
APPLY = "Invent a short, concrete case that the fact settles. Then ask what happens in that case, or what to do."


def _demo(job: str, fact: str, question: str, answer: str, why: str, wrong: str) -> dspy.Example:
    return dspy.Example(
        tasks=[QuestionTask(id="1", job=job, fact=fact)],
        results=[QuestionResult(id="1", question=question, answer=answer, why=why, wrong=wrong.split(" | "))],
    )


WRITING = (
    _demo(
        RECALL,
        "A keel is a long fin under a boat that stops the wind from pushing it sideways.",
        "What does the keel of a boat do?",
        "It stops sideways drift",
        "A keel stops the wind from pushing the boat sideways.",
        "It catches more wind | It turns the boat around | It keeps the deck dry | It holds up the sail",
    ),
    _demo(
        RECALL,
        "Potters dry a pot slowly before firing, because trapped water can crack it.",
        "Why do potters dry a pot slowly before firing?",
        "Trapped water can crack it",
        "Water that is trapped in a pot can crack it.",
        "Fast drying changes its color | Wet clay is too heavy | Slow drying makes it shiny | Dry clay needs less paint",
    ),
    _demo(
        APPLY,
        "A tighter guitar string makes a higher sound.",
        "Mina turns a peg and makes one guitar string tighter. What happens to its sound?",
        "It gets higher",
        "A string that is tighter makes a higher sound.",
        "It gets lower | It stays the same | It stops at once | It gets quieter",
    ),
    _demo(
        APPLY,
        "Castling is a chess move that puts the king in a safer place.",
        "Omar is playing chess and wants to get his king away from danger. Which move should he use?",
        "Castling",
        "Castling puts the king in a safer place.",
        "Promotion | A gambit | A fork | A pin",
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

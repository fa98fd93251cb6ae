"""Turns a model's reply into a question, or says why it cannot be one."""

from program.proof.prover import Prover
from program.quiz import style
from program.quiz.facts import Fact
from program.quiz.wording import claim, stems
from signatures.quiz import Question
from signatures.quizzing import QuestionResult

SUPPORTED = 0.5
NEW_CASE_WORDS = 2


class Rejected(Exception):
    """The reply breaks a rule."""


def build(reply: QuestionResult, fact: Fact, applied: bool, prover: Prover) -> Question:
    stem, key = " ".join(reply.question.split()), style.tidy(reply.answer)
    if fault := style.stem_fault(stem):
        raise Rejected(fault)
    if not style.is_fair_option(key):
        raise Rejected("the answer is too long, or is about the other options")
    offered = list(filter(None, map(style.tidy, reply.wrong)))
    support = prover.entail([(fact.text, claim(stem, option)) for option in offered])[:, 0]
    wrong = style.choose_wrong(stem, key, [o for o, p in zip(offered, support, strict=True) if p < SUPPORTED])
    if not wrong:
        raise Rejected("there are not three fair wrong options")
    question = Question(
        question=stem,
        options=[key, *wrong],
        answer=0,
        explanation=reply.why,
        evidence=fact.text,
        statements=list(fact.statements),
        applied=applied and len(stems(stem) - stems(fact.text)) >= NEW_CASE_WORDS,
    )
    return style.shuffle(question)

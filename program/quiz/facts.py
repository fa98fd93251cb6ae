"""Chooses the proved statements to ask about, spread over the lesson's concepts."""

import re
from dataclasses import dataclass

import numpy as np

from knowledge.embedding import Embedder
from program.quiz.wording import points_back
from signatures.lesson import Lesson, Statement

MIN_WORDS = 5
# Takeaways repeat the body. An example is left out: its facts are about its own people and numbers.
SECTION_WORTH = {"what": 0.1, "concept": 0.1, "how": 0.1, "why": 0.0, "takeaways": -0.1}
DEFINITION_WORTH = 0.05
ON_TOPIC, SAME_SECTION = 0.5, 0.1
_RULE = re.compile(
    r"\b(?:if|when|unless|without|because|causes?|needs?|must|you can|higher|lower|(?:in|de)creases?)\b|`", re.I
)


@dataclass(frozen=True)
class Fact:
    text: str
    statements: tuple[str, ...]
    section: int
    heading: str
    worth: float
    term: str = ""

    @property
    def is_rule(self) -> bool:
        """Whether it tells of a cause, a condition or a use, which a new case can turn on."""
        return bool(_RULE.search(self.text))


def is_quizzable(statement: Statement) -> bool:
    return statement.proved and statement.kind in ("fact", "definition", "code")


def list_facts(lesson: Lesson) -> list[Fact]:
    """Each proved sentence, with the one before if it needs that, and with a line of code that it introduces."""
    facts = []
    for number, section in enumerate(lesson.sections):
        statements = section.statements
        for n, statement in enumerate(statements):
            parts = statements[max(n - 1, 0) : n + 1] if points_back(statement.text) else [statement]
            if statement.text.endswith(":"):
                parts += [s for s in statements[n + 1 : n + 2] if s.kind == "code" and "\n" not in s.text]
            text = " ".join(f"`{part.text}`" if part.kind == "code" else part.text for part in parts)
            whole = not points_back(text) and not text.endswith(":") and len(text.split()) >= MIN_WORDS
            if whole and parts[0].kind != "code" and section.role in SECTION_WORTH and all(map(is_quizzable, parts)):
                worth = SECTION_WORTH[section.role] + DEFINITION_WORTH * (statement.kind == "definition")
                ids = tuple(part.id for part in parts)
                facts.append(Fact(text, ids, number, section.heading, worth, statement.term))
    return facts


def spread(facts: list[Fact], taken: list[Fact], topic: str, embedder: Embedder, count: int) -> list[Fact]:
    """Picks, one by one, the fact that is nearest the topic and least like those already picked."""
    picked: list[Fact] = []
    left = list(facts)
    while left and len(picked) < count:
        before = [*taken, *picked]
        vectors = embedder.encode([fact.text for fact in left])
        scores = ON_TOPIC * vectors @ embedder.encode([topic])[0]
        scores += [fact.worth - SAME_SECTION * sum(fact.section == b.section for b in before) for fact in left]
        if before:
            scores -= (vectors @ embedder.encode([fact.text for fact in before]).T).max(axis=1) ** 2
        picked.append(left.pop(int(np.argmax(scores))))
    return picked

"""Turns a model's reply into a question, or says why it cannot be one."""

import re
from dataclasses import dataclass

from knowledge.sentences import split_sentences
from program.checks.definitions import find_term
from program.checks.language import hard_sentence
from program.checks.terms import find_terms
from program.proof.numbers import values
from program.proof.prover import Prover
from program.quiz import style
from program.quiz.demos import NAMES
from program.quiz.facts import Fact
from program.quiz.wording import claim, share, stems
from signatures.quiz import Question
from signatures.quizzing import QuestionResult

SUPPORTED = 0.8
KEY_IN_FACT, WHY_IN_FACT = 0.5, 0.6
OFFERED = 5
NEW_CASE_WORDS = 2
SISTER = 0.25
_MEANING = re.compile(r"(?: is| are| means|:) ((?:an?|the) [^.]+)\.$", re.IGNORECASE)


class Rejected(Exception):
    """The reply breaks a rule."""


def cased(term: str) -> str:
    """With a capital, unless its own spelling may matter, as in pH or `git`."""
    return term[0].upper() + term[1:] if term.islower() else term


def is_new_case(stem: str, fact: Fact) -> bool:
    sets_scene = len(split_sentences(stem)) > 1 or stem.startswith(("If ", "Suppose ", *NAMES))
    return sets_scene and len(stems(stem) - stems(fact.text)) >= NEW_CASE_WORDS


@dataclass
class Drafter:
    prover: Prover
    lesson: str
    """Every word that the learner has met."""
    facts: list[Fact]
    audience: str
    calculates: bool
    """Whether the model can be trusted to work out a number that the lesson does not give."""

    def build(self, reply: QuestionResult, fact: Fact, applied: bool) -> Question:
        stem, key = " ".join(reply.question.split()), style.tidy(reply.answer)
        applied = applied and is_new_case(stem, fact)
        if fault := style.stem_fault(stem) or self.key_fault(stem, key, fact, applied):
            raise Rejected(fault)
        if not all(map(self.is_plain, [*split_sentences(stem), key])):
            raise Rejected("its words are harder than the lesson's")
        question = Question(
            question=stem,
            options=[key, *self.wrong_options(stem, key, reply.wrong, fact)],
            answer=0,
            explanation=" ".join(reply.why.split()),
            evidence=fact.text,
            statements=list(fact.statements),
            applied=applied,
        )
        return style.shuffle(question)

    def gap(self, fact: Fact) -> Question:
        """A definition with its term left out, among the lesson's other terms. It needs no model to write."""
        places = find_term(fact.term, fact.text)
        others = self.other_terms(fact.term, fact.text)
        if len(places) != 1 or len(others) < style.OPTIONS - 1:
            raise Rejected("the fact defines no term among others")
        start, end = places[0]
        # "An" would tell how the term begins.
        before = re.sub(r"\b([Aa])n? $", r"\1(n) ", fact.text[:start])
        stem = f"Fill the gap. {before}____{fact.text[end:]}"
        wrong = [term for _, term in others[:OFFERED]]
        reply = QuestionResult(id="", question=stem, answer=cased(fact.term), why="", wrong=list(map(cased, wrong)))
        return self.build(reply, fact, applied=False)

    def key_fault(self, stem: str, key: str, fact: Fact, applied: bool) -> str:
        if not style.is_fair_option(key):
            return "the answer is too long, or is about the other options"
        if not (applied and self.calculates) and not values(key) <= values(f"{fact.text} {stem}"):
            return "the answer has a number that the fact lacks"
        if not applied and stems(key) and share(stems(key), fact.text) < KEY_IN_FACT:
            return "the answer is not in the fact"
        return ""

    def is_plain(self, sentence: str) -> bool:
        new_terms = [term for term in find_terms(sentence, []) if share(stems(term), self.lesson) < 1]
        return not new_terms and not hard_sentence(sentence, {self.lesson}, self.audience)

    def wrong_options(self, stem: str, key: str, offered: list[str], fact: Fact) -> list[str]:
        offered = list(filter(style.is_fair_option, map(style.tidy, offered)))
        offered.sort(key=lambda option: not self.is_plain(option))
        borrowed = self.sister_terms(stem, key) or self.sister_meanings(key, fact)
        offered = list(dict.fromkeys([*borrowed, *offered]))[:OFFERED]
        if style.choose_wrong(stem, key, offered):
            # An option that follows from the fact and the key is a second right answer.
            known = f"{fact.text} {claim(stem, key)}"
            support = self.prover.entail([(known, claim(stem, option)) for option in offered])[:, 0]
            false = [option for option, p in zip(offered, support, strict=True) if p < SUPPORTED]
            if wrong := style.choose_wrong(stem, key, false):
                return wrong
            raise Rejected("a wrong option may be right")
        raise Rejected("the key can be guessed from its form")

    def sister_terms(self, stem: str, key: str) -> list[str]:
        """For a key that is a term, the lesson's nearest other terms. Among strange words it would stand out."""
        is_term = any(fact.term and stems(fact.term) == stems(key) for fact in self.facts)
        if not is_term or re.match(r"(?:an?|the) |`", key, re.IGNORECASE):
            return []
        sisters = [term for likeness, term in self.other_terms(key, stem) if likeness >= SISTER][: style.OPTIONS - 1]
        return [cased(term) if key[0].isupper() else term for term in sisters]

    def sister_meanings(self, key: str, fact: Fact) -> list[str]:
        """For a key that is a term's meaning, other terms' meanings. A small model's own are too short to match it."""
        if not fact.term or not _MEANING.fullmatch(f": {key}.") or len(stems(key)) < 3:
            return []
        found = {frozenset(stems(f.term)): m[1] for f in self.facts if f.term and (m := _MEANING.search(f.text))}
        found.pop(frozenset(stems(fact.term)), None)
        meanings = sorted(filter(style.is_fair_option, found.values()), key=lambda text: abs(len(text) - len(key)))
        return [text[0].upper() + text[1:] if key[0].isupper() else text for text in meanings[: style.OPTIONS - 1]]

    def other_terms(self, key: str, stem: str) -> list[tuple[float, str]]:
        """The lesson's terms that neither the key nor the stem holds, with their likeness to the key, nearest first."""
        terms = {frozenset(stems(fact.term)): fact.term for fact in self.facts if fact.term}
        others = [term for words, term in terms.items() if not (words <= stems(f"{stem} {key}") or stems(key) <= words)]
        vectors = self.prover.embedder.encode([key, *others])
        return sorted(zip((vectors[1:] @ vectors[0]).tolist(), others, strict=True), reverse=True)

    def explain(self, question: Question, fact: Fact) -> Question:
        """The model's explanation stays only if proved. A wrong option that the lesson defines is explained too."""
        case = split_sentences(question.question)[:-1] if question.applied else []
        why = question.explanation
        near = why not in fact.text and share(stems(why), f"{fact.text} {question.question}") >= WHY_IN_FACT
        if not (near and self.is_plain(why) and self.prover.prove([(why, [fact.text, *case])])[0].proved):
            why = f"The section “{fact.heading}” says: {fact.text}"
        wrong = [stems(option) for n, option in enumerate(question.options) if n != question.answer]
        others = [other.text for other in self.facts if other.term and other != fact and stems(other.term) in wrong]
        return question.model_copy(update={"explanation": " Compare: ".join([why, *others[:1]])})

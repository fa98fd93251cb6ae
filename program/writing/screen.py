"""Decides whether a wording may stand: it must be faithful, proved, plain and not copied."""

import re

from knowledge.sentences import split_sentences
from program.checks import words
from program.checks.audience import standard_for
from program.checks.example import check_example
from program.checks.language import hard_sentence, read
from program.checks.text import parse_lesson
from program.proof.prover import Prover
from program.proof.rules import Fault
from program.writing import editing, jobs
from program.writing.process import key_formula, symbols
from program.writing.slots import Plan, Slot
from program.writing.survey import Survey, leans, mentions
from signatures.lesson import Brief
from signatures.patterns import Pattern

COPIED_RUN = 10
"""Words in a row that make a statement a copy."""
COPIED_SHARE = 0.2
SURE = 0.9
"""The judge accepts less, but a writer has other wordings to try."""
KEPT = 0.5
"""The share of a sentence's easy words that a small model's rewrite must keep."""
ON_TOPIC = 0.3
"""A story that is less like its steps than this is about something else."""
EASY_WORD = 4.0
REWORD = "Do not copy the text word for word."
COPY = Fault(Pattern.COPIED, REWORD)
_KEEP = "Keep closer to the words of the text."
_LIGHT = "thing make use get help mean way kind call part happen matter"
_ABOUT_THE_TASK = re.compile(
    r"^(?:term|text|replace|fix):|\b(?:the|this) (?:given )?(?:text|passage) (?:\w+s|also|is about)\b",
    re.IGNORECASE,
)


def runs(text: str) -> set[tuple[str, ...]]:
    found = re.findall(r"\w+", text.lower())
    return {tuple(found[at : at + COPIED_RUN]) for at in range(len(found) - COPIED_RUN + 1)}


class Screen:
    """The reason of each fault is the fix to ask for."""

    def __init__(self, prover: Prover, brief: Brief, survey: Survey, plan: Plan, capable: bool) -> None:
        self.prover, self.brief, self.survey, self.plan, self.capable = prover, brief, survey, plan, capable
        self.standard = standard_for(brief.audience)
        self.easy_from = EASY_WORD / self.standard.allowance**0.5
        self.source_runs = runs(" ".join(span.text for span in survey.spans))
        formula = key_formula(survey)
        self.letters = {letter: name for letter, (name, _) in symbols(survey, formula).items()} if formula else {}
        named = [slot.term for slot in plan.slots if slot.kind == "definition"]
        self.taught = sorted({*named, *filter(survey.definitions, survey.terms)})
        self.excused = {*self.taught, *survey.background, *survey.key_words[:6], brief.topic}
        self.own_words = {word for term in self.excused for word in words.content(term)}
        self.fixed_words = {word for term in (*named, brief.topic) for word in words.content(term)}
        self.fixed_words |= {words.key(term) for span in survey.spans for term in span.terms}

    def plainer(self, text: str) -> str:
        if not self.survey.english or self.easy_from < EASY_WORD:
            return text
        return editing.plainer(editing.unletter(text, self.letters), self.fixed_words)

    def hard_words(self, text: str) -> list[str]:
        """The words that a beginner may not know and that the lesson will not teach."""
        taught = self.own_words | words.names([text])
        hard = [word for word in words.tokens(text) if len(word) > 3 and words.frequency(word) < self.easy_from]
        return list(dict.fromkeys(word for word in hard if word.islower() and words.lemma(word) not in taught))

    def to_replace(self, text: str) -> list[str]:
        """The hard words, and enough ordinary ones that a rewrite which keeps all the rest is still no copy."""
        if not self.survey.english:
            return []
        chosen = self.hard_words(text)
        found = re.findall(r"\w+", text)
        for at in range(len(found) - COPIED_RUN + 1):
            run = found[at : at + COPIED_RUN]
            free = [word for word in run if word.islower() and set(words.content(word)) - self.own_words]
            if free and not set(run) & set(chosen) and self.copies(" ".join(run)):
                # A verb has the safest synonyms, and a late word breaks the next run too.
                chosen.append(
                    max(reversed(free), key=lambda word: ("VERB" in words.readings(word), not words.is_noun(word)))
                )
        return chosen

    def plain_fault(self, slot: Slot, text: str) -> Fault | None:
        """What rules a wording out at a glance."""
        if not words.tokens(text) or _ABOUT_THE_TASK.search(text):
            return Fault(Pattern.OUTSIDE_REFERENCE, "Speak of the subject itself.")
        if text in slot.refused:
            return Fault(Pattern.COPIED, slot.fix or REWORD)
        if not self.survey.english:
            return None
        if slot.job is jobs.SWAP:
            easy = all(words.frequency(word) >= EASY_WORD for word in words.tokens(text))
            alike = self.survey.alike(text, slot.term) > 0.35 and not mentions(slot.term, text)
            return None if easy and alike and len(text.split()) <= 2 else Fault(Pattern.HARD_WORDS, "Use common words.")
        if slot.job is jobs.STORY and self.survey.alike(text, slot.about) < ON_TOPIC:
            return Fault(Pattern.NO_EXAMPLE, "Follow the text.")
        if slot.job is jobs.COMPARE and not re.search(r"\b(?:like|similar\w*|same way)\b", text, re.IGNORECASE):
            return Fault(Pattern.UNCLEAR_REFERENCE, "End by saying what is like what.")
        if slot.kind == "background" and re.search(r"\b(?:is|are) like\b|stands for", text):
            return Fault(Pattern.UNCLEAR_DEFINITION, "Say what kind of thing it is.")
        if slot.kind in ("definition", "background") and not mentions(slot.term, text):
            return Fault(Pattern.UNCLEAR_DEFINITION, f"Use the word '{slot.term}'.")
        if slot.spans and leans(text) and not leans(slot.about) and not (slot.drawn and slot.layout == "step"):
            return Fault(Pattern.UNCLEAR_REFERENCE, "Begin by naming the thing.")
        return self._drift(slot, text) if slot.spans and slot.job else None

    def _drift(self, slot: Slot, text: str) -> Fault | None:
        """Entailment forgives a wrong word or two, and never minds what is left out. This does."""
        source, said = self.plainer(slot.about), _stems(text)
        lost = [term for term in self.taught if mentions(term, source) and not mentions(term, text)]
        whole = slot.job in (jobs.SIMPLIFY, jobs.DEFINE) and not slot.drawn
        if whole and lost and len(source.split()) < 25:
            return Fault(Pattern.INCOMPLETE_FORM, f"Keep the term '{lost[0]}'.")
        if slot.kind == "definition" and len(_stems(split_sentences(text)[0]) - _stems(slot.term)) < 2:
            return Fault(Pattern.UNCLEAR_DEFINITION, "Give the meaning in the first sentence.")
        if slot.job is jobs.SUM_UP and not _stems(" ".join(text.split()[:5])) & _stems(" ".join(source.split()[:3])):
            return Fault(Pattern.UNCLEAR_REFERENCE, "Begin by naming the thing.")
        if self.capable:
            return None
        hard, evidence = self.hard_words(source), " ".join(self.survey.sources.evidence(slot.spans))
        easy = _stems(source) - _stems(" ".join([*hard, slot.term]))
        if whole and len(easy & said) < min(KEPT * len(easy), 7):
            return Fault(Pattern.INCOMPLETE_FORM, _KEEP)
        new = said - _stems(f"{evidence} {source} {self.brief.topic} {slot.term} {_LIGHT}")
        compares = re.search(r"(?:\b(?:is|are)|['’]s) like\b", text) and " like " not in source
        strays = compares or len(new) > 2 + len(hard) + len(source.split()) // 15
        return Fault(Pattern.ADDED_CLAIM, _KEEP) if strays else None

    def proof_faults(self, offers: dict[Slot, str], sure: float = SURE) -> dict[Slot, Fault]:
        if not self.survey.english:
            return {}  # The verifier reads English only; the capable model's review judges these.
        cited = [slot for slot in offers if slot.spans]
        proofs = self.prover.prove([(offers[slot], self.survey.sources.evidence(slot.spans)) for slot in cited])
        faults = {
            slot: Fault(proof.pattern or Pattern.ADDED_CLAIM, proof.reason or _KEEP)
            for slot, proof in zip(cited, proofs, strict=True)
            if not proof.proved or proof.score < sure
        }
        for slot in (slot for slot in offers if not slot.spans and slot.job is not jobs.SWAP):
            if found := self.prover.unsupported([offers[slot]], slot.kind, self.survey.spans)[0]:
                faults[slot] = Fault(found.pattern or Pattern.ADDED_CLAIM, found.fix)
        return faults

    def style_fault(self, slot: Slot, text: str) -> Fault | None:
        """What makes a sound wording second best."""
        for sentence in split_sentences(text) if self.survey.english else ():
            early = [term for term in self.taught if mentions(term, sentence) and not mentions(term, self.brief.topic)]
            if early and slot.kind == "link":
                return Fault(Pattern.LATE_DEFINITION, f"Do not use '{early[0]}'.")
            rare = [word for word in self.hard_words(sentence) if words.frequency(word) < self.easy_from - 0.9]
            if len(rare) > (not slot.spans):
                return Fault(Pattern.HARD_WORDS, f"Use everyday words in place of: {', '.join(rare)}.")
            if found := hard_sentence(sentence, self.excused, self.brief.audience):
                fix = f"{found.fix} Replace: {found.term}." if found.term else found.fix
                return Fault(found.pattern or Pattern.HARD_WORDS, fix)
        if slot.layout == "bullet" and any((s.layout, s.text) == ("bullet", text) for s in self.plan.slots):
            return Fault(Pattern.COPIED, "Make another point.")
        used = {*self.survey.key_words, *(word for other in self.plan.slots for word in _image(other.text))}
        if slot.kind == "analogy" and _image(text) & used:
            return Fault(Pattern.COPIED, "Choose another thing to compare it to.")
        if slot.job is jobs.STORY and self.survey.english:
            for found in check_example(parse_lesson(text), self.brief.topic, self.prover.reader):
                return Fault(found.pattern or Pattern.NO_EXAMPLE, found.fix)
        return COPY if slot.spans and self.copies(text) else None

    def is_unreadable(self, text: str) -> bool:
        """Whether one of its sentences alone would fail the lesson."""
        return any(read(sentence, self.own_words).tangled(self.standard) for sentence in split_sentences(text))

    def copies(self, text: str) -> bool:
        return bool(runs(text) & self.source_runs)

    def copy_room(self) -> int:
        """How many more facts may keep the source's words."""
        facts = [slot for slot in self.plan.slots if slot.text and slot.is_fact]
        return int(COPIED_SHARE * len(facts)) - sum(self.copies(slot.text) for slot in facts)


def _stems(text: str) -> set[str]:
    return {word[:5] for word in words.content(text)}


def _image(analogy: str) -> set[str]:
    """The everyday thing that an analogy of the model's opens with."""
    return set(words.content(analogy)[1:2]) if analogy.startswith("Think of") else set()

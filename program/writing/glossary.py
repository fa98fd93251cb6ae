"""Explains terms where a lesson first uses them: from the sources if they can, else as marked background."""

from collections.abc import Iterable

from knowledge.sentences import split_sentences
from program.checks import words
from program.checks.definitions import meaning
from program.checks.jargon import NEXT_TO, unclear, unexplained
from program.checks.terms import in_topic
from program.markdown import render
from program.writing import jobs
from program.writing.slots import Plan, Slot
from program.writing.survey import MAX_BACKGROUND, Survey, mentions, told
from signatures.lesson import DEFAULT_AUDIENCE, Brief

KEY_WORDS = 3
"""The subject's most used words are explained too, though they may look like everyday English."""
MAX_FORESEEN = 10


class Glossary:
    def __init__(self, brief: Brief, survey: Survey, plan: Plan) -> None:
        self.brief, self.survey, self.plan = brief, survey, plan
        self.entries: dict[str, Slot] = {}
        self.placed: set[str] = set()

    def foresee(self) -> list[Slot]:
        """Entries for the terms of the planned spans, so that they are written with everything else."""
        spans = [span for slot in self.plan.slots for span in slot.spans]
        terms = [term for span in spans for term in self.survey.terms_in.get(span, [])]
        taught = {words.key(slot.term) for slot in self.plan.slots if slot.kind == "definition"}
        likely = sorted(dict.fromkeys(terms), key=lambda term: -terms.count(term))
        likely = [term for term in likely if terms.count(term) > 1 and words.key(term) not in taught]
        return self._entries([*self._key_words(told(spans)), *likely][:MAX_FORESEEN])

    def wanted(self) -> list[Slot]:
        """The entries that the lesson needs and that have no words yet."""
        return [entry for entry in self._entries(self.open_terms()) if not entry.text]

    def open_terms(self) -> list[str]:
        if not self.survey.english:
            return []
        findings = unexplained(render(self.plan.lesson()), self.survey.spans, self.brief.topic, self.brief.audience)
        return [finding.term for finding in findings]

    def _key_words(self, text: str) -> list[str]:
        if not self.survey.english or self.brief.audience != DEFAULT_AUDIENCE:
            return []
        named = " ".join(slot.term for slot in self.plan.slots if slot.kind == "definition")
        used = words.content(text)
        key = [word for word in self.survey.key_words[:6] if used.count(word) > 2 and not mentions(word, named)]
        letters = " ".join(offer for slot in self.plan.slots if not slot.job for offer in (slot.text, *slot.offers))
        # An author who marks terms has chosen which words need explaining.
        everyday = 4.2 if sum(bool(span.terms) for span in self.survey.spans) > 2 else 4.9
        odd = [word for word in key if words.frequency(word) < everyday or f"is the {word}." in letters]
        return [word for word in odd if not words.is_household(word) and word in text][:KEY_WORDS]

    def _entries(self, terms: Iterable[str]) -> list[Slot]:
        entries = []
        for term in terms:
            key = words.key(term)
            if key not in self.entries and any(mentions(term, span.text) for span in self.survey.spans):
                self.entries[key] = self._entry(term)
            entries += [self.entries[key]] if key in self.entries else []
        return list(dict.fromkeys(entries))

    def _entry(self, term: str) -> Slot:
        id = self.plan.new_id(f"term.{words.key(term).replace(' ', '-')}")
        found = self.survey.definitions(term)
        if not found:
            return Slot(id, "background", jobs.GLOSS, term=term, needed=True)
        # A concept's own section has the best definition; another wording keeps the lesson from repeating itself.
        cited = {span for slot in self.plan.slots for span in slot.spans}
        passage = self.survey.passage(
            min(found[:3], key=lambda span: self.survey.burden(span, [term]) + (span in cited))
        )
        return Slot(id, "definition", jobs.DEFINE, passage, told(passage), term, needed=True)

    def place(self) -> None:
        """Inserts ready entries at first use, until no term is open that an entry can explain."""
        text = " ".join(slot.text for slot in self.plan.slots)
        extra = [word for word in self._key_words(text) if not self._explained(word)]
        while ready := [entry for entry in self._entries([*self.open_terms(), *extra]) if self._can_place(entry)]:
            # Background is scarce, so it goes to the terms that the lesson leans on most.
            entry = max(ready, key=lambda entry: sum(1 + 2 * slot.needed for slot in self._users(entry.term)))
            self.placed.add(entry.id)
            if self._serves(entry):
                self._insert(entry)
            else:
                self._retry(entry)

    def _users(self, term: str) -> list[Slot]:
        return [slot for slot in self.plan.slots if slot.kind != "code" and mentions(term, slot.text)]

    def _explained(self, term: str) -> bool:
        return any(meaning(term, part) for slot in self._users(term)[:1] for part in split_sentences(slot.text))

    def _can_place(self, entry: Slot) -> bool:
        spent = sum(slot.kind == "background" and bool(slot.text) for slot in self.plan.slots) >= MAX_BACKGROUND
        fresh = bool(entry.text) and entry.id not in self.placed and bool(self._users(entry.term))
        return fresh and not (entry.kind == "background" and spent)

    def _serves(self, entry: Slot) -> bool:
        """Whether its words really explain the term."""
        first, second, *_ = [*split_sentences(entry.text), ""]
        gloss = meaning(entry.term, first, "", second)
        known = {word for term in (self.brief.topic, *self.entries) for word in words.content(term)}
        return bool(gloss) and not unclear(entry.term, gloss or "", known)

    def _retry(self, entry: Slot) -> None:
        """A source's definition that stays too hard gives way to a plain one of our own."""
        again = Slot(entry.id, "background", jobs.GLOSS, term=entry.term, needed=True, tries=entry.tries)
        again.fix = "Use only very common words." if entry.kind == "background" else ""
        self.entries[words.key(entry.term)] = again
        self.placed.discard(entry.id)

    def _insert(self, entry: Slot) -> None:
        user = self._users(entry.term)[0]
        slots = self.plan.part_of(user).slots
        at = slots.index(user)
        if user.kind == "background" and words.key(user.term) == words.key(entry.term):
            entry.layout, slots[at] = user.layout, entry
            return
        after = [slot for slot in slots[at + 1 :] if slot.text][:1]
        sentences = split_sentences(user.text)
        first = next((n for n, sentence in enumerate(sentences) if mentions(entry.term, sentence)), 0)
        # Right after its first use reads best. A sentence that leads into code keeps its code.
        if len(sentences) - first <= NEXT_TO and not any(
            slot.kind == "code" or slot.id.startswith("term.") for slot in after
        ):
            slots.insert(at + 1, entry)
            return
        if user.layout in ("step", "bullet"):
            slots.insert(0, entry)
            entry.layout = "paragraph"
        else:
            entry.layout, user.layout = user.layout, "inline"
            slots.insert(at, entry)

    def avoid(self) -> list[Slot]:
        """Drops what the lesson can spare of the statements with a term left open. Gives the rest, to be reworded."""
        stuck: list[Slot] = []
        for term in self.open_terms():
            for slot in self._users(term):
                if in_topic(term, self.brief.topic) or words.key(slot.term) == words.key(term):
                    continue
                if slot.needed:
                    slot.fix = f"Use an everyday word in place of '{term}'."
                    slot.banned.add(term)
                    stuck.append(slot)
                else:
                    slot.text, slot.job = "", None
        return list(dict.fromkeys(stuck))

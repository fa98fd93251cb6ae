"""Deals with technical terms: explains each at first use, puts an everyday word in its place, or does without it."""

import re
from collections.abc import Iterable
from itertools import takewhile

from knowledge.sentences import split_sentences
from program.checks import words
from program.checks.definitions import describes_role, find_term, meaning
from program.checks.jargon import NEXT_TO, unclear, unexplained
from program.checks.terms import find_terms, in_topic
from program.markdown import render
from program.writing import editing, jobs
from program.writing.slots import Slot
from program.writing.survey import MAX_BACKGROUND, mentions, told
from program.writing.wording import Writer
from signatures.lesson import DEFAULT_AUDIENCE

KEY_WORDS = 3
"""The subject's most used words are explained too, though they may look like everyday English."""
SAME_MEANING = 0.75
CENTRAL = 3
"""A term with fewer uses than this is better replaced than taught."""


class Glossary:
    def __init__(self, writer: Writer) -> None:
        self.writer, self.brief, self.survey, self.plan = writer, writer.brief, writer.survey, writer.plan
        self.entries: dict[str, Slot] = {}
        self.swaps: dict[str, Slot] = {}
        self.tried: set[Slot] = set()

    def wanted(self) -> list[Slot]:
        """What the model must still write for the terms that are open, and for those that their entries bring in."""
        if not self.survey.english:
            return []
        for entry in list(self.entries.values()):
            if entry.text and not self._serves(entry):
                self.entries[words.key(entry.term)] = self._gloss(entry.term, entry)
        explained = [slot.term for slot in self.plan.slots if slot.kind == "definition"]
        brought = find_terms(" ".join(e.text for e in self.entries.values()), self.survey.spans, self.brief.topic)
        brought = [term for term in brought if words.key(term) not in map(words.key, explained)]
        terms = [*self.open_terms(), *self._key_words()]
        crowded = sum(not self.survey.definitions(term) for term in terms) > self._room()
        nouns = [term for term in [*terms, *brought] if self._is_common_noun(term)]
        swaps = [self._swap(term) for term in nouns if crowded or self._is_rare(term)]
        entries = self._entries([*terms, *(term for term in brought if self.survey.definitions(term))])
        # Only so many can be used, and one may fail.
        glosses = [entry for entry in entries if entry.kind == "background" and not entry.text]
        glosses.sort(key=lambda entry: -self._weight(entry.term))
        entries = [entry for entry in entries if entry not in glosses[max(self._room(), 0) + 1 :]]
        # A second try at a swap is hardly ever better.
        return [
            slot for slot in dict.fromkeys([*entries, *swaps]) if not slot.text and slot.tries < 1 + (slot in entries)
        ]

    def open_terms(self) -> list[str]:
        findings = unexplained(render(self.plan.lesson()), self.survey.spans, self.brief.topic, self.brief.audience)
        return [finding.term for finding in findings]

    def _key_words(self) -> list[str]:
        if self.brief.audience != DEFAULT_AUDIENCE or any(slot.kept for slot in self.plan.slots):
            return []
        named = {
            words.key(slot.term) for slot in self.plan.slots if slot.kind in ("definition", "background") and slot.text
        }
        letters = " ".join(slot.text for slot in self.plan.slots if slot.id.endswith(".letters"))
        # An author who marks terms has chosen which words need explaining.
        everyday = 4.2 if sum(bool(span.terms) for span in self.survey.spans) > 2 else 4.9
        key = [
            word for word in self.survey.key_words[:8] if words.frequency(word) < everyday or mentions(word, letters)
        ]
        key = [word for word in key if len(self._users(word)) >= CENTRAL and word not in named]
        key.sort(key=lambda word: -self._weight(word))
        return [word for word in key if not self._explained(word)][:KEY_WORDS]

    def _is_common_noun(self, term: str) -> bool:
        """Whether another word could stand in for it. None can for a name, like curl or POST, or a term we teach."""
        taught = any(words.key(slot.term) == words.key(term) for slot in self.plan.slots)
        if taught or in_topic(term, self.brief.topic) or (term.isupper() and words.readings(term.lower())):
            return False
        bare = re.findall(rf"\b(?:tell|use|with|since|as) {re.escape(term)}\b", self.survey.text, re.IGNORECASE)
        return len(bare) < 2 and term not in self._key_words()

    def _room(self) -> int:
        """How many more definitions may come from outside the sources."""
        return MAX_BACKGROUND - self.plan.background()

    def _is_rare(self, term: str) -> bool:
        return len(self._users(term)) < CENTRAL and not self.survey.definitions(term)

    def _in_use(self, term: str) -> str:
        said = [part for slot in [*self.plan.slots, *self.entries.values()] for part in split_sentences(slot.text)]
        return next((sentence for sentence in said if mentions(term, sentence)), "")

    def _swap(self, term: str) -> Slot:
        slot = Slot(f"swap.{words.key(term)}", "link", jobs.SWAP, about=self._in_use(term), term=term)
        return self.swaps.setdefault(words.key(term), slot)

    def _gloss(self, term: str, failed: Slot | None = None) -> Slot:
        id = self.plan.new_id(f"term.{words.key(term).replace(' ', '-')}")
        slot = Slot(id, "background", jobs.GLOSS, about=self._in_use(term), term=term, needed=True)
        slot.offers = [] if failed else editing.unit_meaning(term)
        if failed and failed.kind == "background":
            slot.fix, slot.tries = "Use only very common words.", failed.tries
        return slot

    def _entries(self, terms: Iterable[str]) -> list[Slot]:
        entries = []
        for term in terms:
            key = words.key(term)
            if key not in self.entries and any(mentions(term, span.text) for span in self.survey.spans):
                self.entries[key] = self._entry(term)
            entries += [self.entries[key]] if key in self.entries else []
        return list(dict.fromkeys(entries))

    def _entry(self, term: str) -> Slot:
        entry = self._gloss(term)
        if found := self.survey.definitions(term):
            best = min(found[:2], key=lambda span: self.survey.burden(span, [term]))
            entry.kind, entry.job, entry.spans = "definition", jobs.DEFINE, self.survey.passage(best)
            entry.about, entry.offers = told(entry.spans), []
            taught = [slot for slot in self.plan.slots if slot.kind == "definition" and slot.text]
            for slot in filter(lambda slot: words.key(slot.term) == words.key(term), taught):
                entry.spans, entry.text = slot.spans, slot.text
        return entry

    def resolve(self) -> None:
        """Takes one step at a time, the cheapest for the learner first, until none is left."""
        if not self.survey.english:
            return
        self._lead_with_one_meaning()
        for term in self.open_terms():
            users = self._users(term)
            bare = {slot: editing.drop_aside(slot.text, term) for slot in users}
            if not any(mentions(term, text) for text in bare.values()) and not self.writer.proof_faults(bare, sure=0):
                for slot in users:
                    slot.text = bare[slot]
        while step := self._next_step():
            self.tried.add(step)
            if step.job is jobs.SWAP:
                self._replace(step)
            elif self._serves(step):
                self._insert(step)
        for term in self.open_terms():
            for slot in self._users(term):
                if in_topic(term, self.brief.topic) or slot not in self.plan.slots:
                    continue
                if not slot.needed:
                    slot.text = ""
                elif slot.refused:  # a repair has tried to word it without the term
                    self.plan.give_up(slot)
        for entry in reversed(self.entries.values()):
            if self._users(entry.term) == [entry]:
                entry.text = ""

    def _next_step(self) -> Slot | None:
        terms = sorted(self.open_terms(), key=self._weight)
        self.writer.settle(self._entries(terms), last=True)
        # Words that may be ordinary vocabulary stop counting once the real terms are dealt with.
        sure = {words.key(term) for term in self.survey.terms}
        if any(words.key(term) in sure and self._is_untried(term) for term in terms):
            terms = [term for term in terms if words.key(term) in sure]

        def ready(table: dict[str, Slot], wanted: list[str]) -> list[Slot]:
            found = [table.get(words.key(term)) for term in wanted]
            return [slot for slot in found if slot and slot.text and slot not in self.tried and self._users(slot.term)]

        room = self._room()
        entries, swaps = ready(self.entries, [*self._key_words()[::-1], *terms]), ready(self.swaps, terms)
        glosses = [entry for entry in entries if entry.kind == "background"]
        rare = [swap for swap in swaps if self._is_rare(swap.term)]
        steps = [
            *rare,
            *(entry for entry in reversed(entries) if entry.kind == "definition"),
            *(swaps if len(glosses) > room else []),
            *(reversed(glosses) if room > 0 else []),
            *swaps,
        ]
        return next(iter(steps), None)

    def _is_untried(self, term: str) -> bool:
        entry = self.entries.get(words.key(term))
        return bool(entry and entry.text and entry not in self.tried)

    def _lead_with_one_meaning(self) -> None:
        """Drops our own gloss of the subject where the sources' definition came out plain.

        Where the sources have no definition, what was drawn from them must also be about what the gloss is about.
        """
        slots = {slot.id: slot for slot in self.plan.slots if slot.text and not slot.kept}
        gloss, stated = slots.get("what.plain"), slots.get("what.is") or slots.get("what.is.1")
        if not gloss or not stated:
            return
        if stated.drawn and self.survey.alike(gloss.text, stated.text) < SAME_MEANING:
            stated.text = ""
        elif self._serves(stated) and len(self.writer.hard_words(stated.text)) < 2:
            gloss.text = ""

    def _replace(self, swap: Slot) -> None:
        """All uses of the term change, or none: the lesson never has two names for one thing."""
        edited = {}
        for slot in self._users(swap.term):
            edited[slot] = slot.text
            for written in {slot.text[start:end] for start, end in find_term(swap.term, slot.text)}:
                plural = written.endswith("s") and words.key(written) != written.lower()
                edited[slot] = editing.swap(edited[slot], written, editing.in_number(swap.text, plural))
        faults = self.writer.proof_faults({slot: text for slot, text in edited.items() if slot.spans}, sure=0)
        # Nothing can check the change in an uncited statement, so that counts as a fault.
        faulty = {*faults, *(slot for slot in edited if not slot.spans)}
        if not any(slot.needed for slot in faulty):
            for slot, text in edited.items():
                slot.text = "" if slot in faulty else text

    def _weight(self, term: str) -> int:
        return sum(1 + 2 * slot.needed for slot in self._users(term))

    def _users(self, term: str) -> list[Slot]:
        return [slot for slot in self.plan.slots if slot.kind != "code" and mentions(term, slot.text)]

    def _explained(self, term: str) -> bool:
        return any(
            re.match(rf"(?:An? |The )?{re.escape(term)}s? (?:is|are) (?:an?|the) ", slot.text, re.I)
            for slot in self._users(term)
        )

    def _serves(self, entry: Slot) -> bool:
        """Whether its words really explain the term."""
        first, second, *_ = [*split_sentences(entry.text), ""]
        gloss = meaning(entry.term, first, "", second) or describes_role(entry.term, first, stressed=True)
        known = {word for term in (self.brief.topic, *self.entries) for word in words.content(term)}
        return bool(gloss) and not unclear(entry.term, gloss or "", known)

    def _insert(self, entry: Slot) -> None:
        user = self._users(entry.term)[0]
        slots = self.plan.part_of(user).slots
        at = slots.index(user)
        if user.kind == "background" and words.key(user.term) == words.key(entry.term):
            entry.layout, slots[at] = user.layout, entry
            return
        sentences = split_sentences(user.text)
        first = next((n for n, sentence in enumerate(sentences) if mentions(entry.term, sentence)), 0)
        if not user.spans and len(sentences) - first > NEXT_TO:
            # A story is too long to wait for its end.
            user.text, rest = " ".join(sentences[: first + 1]), " ".join(sentences[first + 1 :])
            slots[at + 1 : at + 1] = [entry, Slot(self.plan.new_id(user.id), user.kind, text=rest, needed=True)]
            return
        # Right after its first use reads best, behind any definitions already there.
        after = [slot for slot in slots[at + 1 :] if slot.text]
        queue = list(takewhile(lambda slot: slot.id.startswith("term."), after))
        gap = len(sentences) - first + sum(len(split_sentences(slot.text)) for slot in queue)
        if gap <= NEXT_TO and not any(slot.kind == "code" for slot in after[:1]):
            slots.insert(slots.index([user, *queue][-1]) + 1, entry)
            return
        if user.layout in ("step", "bullet"):
            slots.insert(0, entry)
            entry.layout = "paragraph"
        else:
            entry.layout, user.layout = user.layout, "inline"
            slots.insert(at, entry)

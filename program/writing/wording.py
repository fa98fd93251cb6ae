"""Gets words for slots: asks the teacher, and accepts only what is proved, plain and not copied."""

import re
from collections.abc import Iterable
from dataclasses import replace

import dspy

from knowledge.sentences import split_sentences
from program.checks import words
from program.checks.audience import standard_for
from program.checks.language import hard_sentence
from program.models.runner import Runner
from program.proof.prover import Prover
from program.writing import editing, jobs
from program.writing.process import is_event
from program.writing.slots import Plan, Slot
from program.writing.survey import Survey, leans, mentions, told
from signatures.events import Draft
from signatures.lesson import DEFAULT_AUDIENCE, Brief
from signatures.sources import Span
from signatures.writing import Part, Wording

COPIED_RUN = 10
"""Words in a row that make a statement a copy."""
COPIED_SHARE = 0.2
SURE = 0.9
"""The judge accepts less, but a writer has other wordings to try."""
EASY_WORD = 4.15
RETRY_TEMPERATURE = 0.7
SETTINGS = ("a kitchen", "a school", "a shop", "a bus trip", "a football match", "a garden", "a post office")
_REWORD = "Start with another part of the sentence."
_LIGHT = frozenset({"thing", "make", "use", "get", "help", "mean", "way", "kind", "call", "part", "happen", "matter"})
_KEEP = "Keep closer to the words of the text."
_ABOUT_THE_TASK = re.compile(
    r"^(?:term|text|replace|fix):|\b(?:the|this) (?:given )?(?:text|term|passage) (?:says|means|states|is about)\b",
    re.I,
)


def runs(text: str) -> set[tuple[str, ...]]:
    found = re.findall(r"\w+", text.lower())
    return {tuple(found[at : at + COPIED_RUN]) for at in range(len(found) - COPIED_RUN + 1)}


class Writer:
    """One lesson's worth of wording."""

    def __init__(
        self, predictor: dspy.Predict, prover: Prover, runner: Runner, brief: Brief, survey: Survey, plan: Plan
    ) -> None:
        self.predictor, self.prover, self.runner = predictor, prover, runner
        self.brief, self.survey, self.plan = brief, survey, plan
        self.source_runs = runs(" ".join(span.text for span in survey.spans))
        self.context = {
            "language": "" if survey.english else "the language of the given texts",
            "reader": "" if brief.audience == DEFAULT_AUDIENCE else brief.audience,
            "advice": " ".join([*brief.pitfalls, brief.note]).strip(),
        }
        named = [slot.term for slot in plan.slots if slot.kind == "definition"]
        self.excused = {*filter(survey.is_taught, survey.terms), *named, *survey.key_words[:6], brief.topic}
        self.own_words = {word for term in self.excused for word in words.content(term)}
        self.easy_from = (
            EASY_WORD if brief.audience == DEFAULT_AUDIENCE else EASY_WORD / standard_for(brief.audience).allowance
        )

    def fill(self, slots: Iterable[Slot]) -> None:
        """One round: code's own offers first, then one request to the teacher for the slots still empty."""
        slots = list(slots)
        self.try_offers(slots)
        empty = [slot for slot in slots if not slot.text and slot.job]
        ids = {slot: [f"{slot.id}/{slot.tries + n}" for n in range(self._samples(slot))] for slot in empty}
        replies: list[Wording] = self.runner.ask(
            "teacher",
            self.predictor,
            [self.task(id, replace(slot, tries=slot.tries + n)) for slot in empty for n, id in enumerate(ids[slot])],
            lambda reply: self.runner.emit(Draft(text=reply.text)) if reply.text.count(" ") > 2 else None,
            optional=True,
            **self.context,
        )
        texts, offered = {reply.id: reply.text for reply in replies}, []
        for slot in empty:
            slot.tries += len(ids[slot])
            said = [texts[id] for id in ids[slot] if id in texts]
            if slot.job in jobs.POOLED and slot.spans:
                parts, siblings = self.spread(slot, "".join(said)), self.plan.part_of(slot).slots
                siblings[siblings.index(slot) : siblings.index(slot) + 1] = parts
                offered += parts
            else:
                said.sort(key=lambda text: -self.survey.alike(text, slot.about) if len(said) > 1 else 0)
                slot.offers = [variant for text in said for variant in self._variants(slot, " ".join(text.split()))]
                offered.append(slot)
        self.try_offers(offered)

    def _samples(self, slot: Slot) -> int:
        return slot.job.samples if slot.job and not self.runner.capable("teacher") else 1

    def task(self, id: str, slot: Slot) -> Part:
        job = slot.job
        assert job is not None
        if slot.fix and slot.spans and job is jobs.SIMPLIFY:
            job = jobs.MEND
        shown = job.demos[0][0]
        return Part(
            id=id,
            job=job.instruction,
            start=job.start or self._opening(slot),
            form=job.form,
            max_tokens=job.max_tokens + len(slot.about) // 8 * bool(slot.spans),
            temperature=RETRY_TEMPERATURE if slot.tries > (job is jobs.MEND) else 0.0,
            topic=self.brief.topic if "topic" in shown else "",
            term=slot.term if "term" in shown else "",
            text=self.plainer(slot.about) if job is not jobs.SWAP else slot.about,
            replace=", ".join(self.hard_words(self.plainer(slot.about))) if "replace" in shown else "",
            setting=SETTINGS[(len(slot.term) + slot.tries) % len(SETTINGS)]
            if job is jobs.COMPARE and slot.tries
            else "",
            fix=slot.fix,
        )

    def hard_words(self, text: str) -> list[str]:
        """The words that a beginner may not know and that the lesson will not teach."""
        taught = self.own_words | words.names([text])
        hard = [word for word in words.tokens(text) if len(word) > 3 and words.frequency(word) < self.easy_from]
        return list(dict.fromkeys(word for word in hard if word.islower() and words.lemma(word) not in taught))

    def plainer(self, text: str) -> str:
        return editing.plainer(text, self.own_words) if self.survey.english and self.easy_from >= EASY_WORD else text

    def _opening(self, slot: Slot) -> str:
        """The first words of a definition. Left to itself, a small model drifts into a comparison."""
        defines = slot.job in (jobs.DEFINE, jobs.GLOSS) and self.survey.english and not self.runner.capable("teacher")
        return self.survey.opening(slot.term) if defines else ""

    def _variants(self, slot: Slot, text: str) -> list[str]:
        """A small model often ends on a claim of its own, so such a reply is tried without its last sentence too."""
        text = self.plainer(text) if slot.job is not jobs.SWAP else text
        *rest, last = split_sentences(text) or [""]
        said = set(words.content(last))
        invented = len(said - set(words.content(self.plainer(slot.about)))) > len(said) / 2
        return [text, " ".join(rest)] if slot.spans and rest and invented else [text]

    def spread(self, pool: Slot, reply: str) -> list[Slot]:
        """Turns a reply that draws on several spans into a slot for each statement, citing the spans it came from."""
        if pool.job is jobs.STEPS:
            lines = [re.sub(r"^\s*\d+[.)]\s*", "", line).strip() for line in reply.splitlines() if line.strip()]
        else:
            lines = []
            for sentence in split_sentences(" ".join(reply.split())):
                lines[-1:] = [f"{lines[-1]} {sentence}"] if lines and leans(sentence) else [*lines[-1:], sentence]
        lines = [self.plainer(line) for line in lines if pool.job is not jobs.STEPS or is_event(line)]
        prose = [span for span in pool.spans if span.kind == "text"]
        slots = []
        for n, (line, spans) in enumerate(
            [(line, self._origin(line, prose)) for line in lines] or [("", [s]) for s in prose]
        ):
            defines = pool.kind == "definition" and n == 0
            slots.append(
                Slot(
                    id=f"{pool.id}.{n + 1}",
                    kind="definition" if defines else "fact",
                    job=jobs.DEFINE if defines else jobs.SIMPLIFY,
                    spans=spans,
                    about=told(dict.fromkeys(part for span in spans for part in self.survey.passage(span))),
                    term=pool.term if defines else "",
                    layout=pool.layout if n == 0 or pool.layout == "step" else "inline",
                    needed=n == 0 or pool.layout == "step",
                    offers=[line] if line else [],
                    tries=1,
                )
            )
        return slots

    def _origin(self, line: str, pool: list[Span]) -> list[Span]:
        """The span that a line is most like, and one more if that supplies several of its other words."""
        said = set(words.content(line))

        def shared(span: Span, wanted: set[str]) -> int:
            return len(wanted & set(words.content(told(self.survey.passage(span)))))

        first = max(pool, key=lambda span: shared(span, said) / max(len(said), 1) + self.survey.alike(line, span.text))
        rest = said - set(words.content(f"{first.heading} {told(self.survey.passage(first))}"))
        second = max(pool, key=lambda span: shared(span, rest))
        chosen = [first, second] if shared(second, rest) >= 2 else [first]
        return self.survey.in_order(chosen)

    def try_offers(self, slots: list[Slot]) -> None:
        """Gives each slot its first offer that passes, and notes what was wrong with the others."""
        while waiting := [slot for slot in slots if slot.offers and not slot.text]:
            offers = {slot: slot.offers.pop(0) for slot in waiting}
            faults = {slot: self.plain_fault(slot, text) for slot, text in offers.items()}
            faults |= self.proof_faults({slot: text for slot, text in offers.items() if not faults[slot]})
            for slot, text in offers.items():
                fault = faults[slot] or self.style_fault(slot, text)
                if not fault:
                    slot.text = text
                    continue
                slot.fix = fault
                if not faults[slot]:
                    slot.spare = text if not slot.spare or fault == _REWORD else slot.spare
                    slot.offers[:0] = self._recast(slot, text)

    def _recast(self, slot: Slot, text: str) -> list[str]:
        """Edits of a sound wording that take away its faults of style."""
        once = list(editing.recast(text)) if self.survey.english else []
        twice = [again for edited in once for again in editing.recast(edited)]
        return [edited for edited in (*once, *twice) if not self.style_fault(slot, edited)][:2]

    def plain_fault(self, slot: Slot, text: str) -> str:
        """What rules a wording out at a glance."""
        if not words.tokens(text) or _ABOUT_THE_TASK.search(text):
            return "Speak of the subject itself."
        if slot.job is jobs.SWAP:
            easy = all(words.frequency(word) >= EASY_WORD for word in words.tokens(text))
            return "" if easy and len(text.split()) <= 2 and not mentions(slot.term, text) else "Use common words."
        if slot.kind == "background" and re.search(r"\b(?:is|are) like\b|stands for|topic", text):
            return "Say what kind of thing it is."
        if slot.kind in ("definition", "background") and not mentions(slot.term, text):
            return f"Use the word '{slot.term}'."
        if slot.spans and leans(text) and not leans(slot.about) and slot.layout != "step":
            return "Begin by naming the thing."
        if slot.spans and self.survey.english and not self.runner.capable("teacher") and self._drifts(slot, text):
            return _KEEP
        if slot.kind == "analogy" and text.startswith("Think of") and _image(text) & set(self.survey.key_words):
            return "Choose something from outside this subject."
        if text in slot.refused:
            return slot.fix or _REWORD
        if slot.job is jobs.OPEN and self.survey.alike(text, slot.about) < 0.1:
            return f"Choose a situation that shows {self.brief.topic}."
        return ""

    def _drifts(self, slot: Slot, text: str) -> bool:
        """Entailment forgives a wrong word or two, so a small model may bring in only a few words of its own."""
        evidence = " ".join([*self.survey.sources.evidence(slot.spans), self.brief.topic, slot.term])
        known = {word[:5] for word in words.content(f"{evidence} {self.plainer(evidence)}")}
        new = {word for word in words.content(text) if word[:5] not in known and word not in _LIGHT}
        compares = re.search(r"\b(?:is|are|['’]s) like\b", text) and " like " not in evidence
        return bool(compares) or len(new) > 2 + 1.5 * len(self.hard_words(self.plainer(evidence)))

    def _others(self, slot: Slot) -> list[Slot]:
        return [other for other in self.plan.slots if other is not slot and other.text and other.kind == slot.kind]

    def proof_faults(self, offers: dict[Slot, str], sure: bool = True) -> dict[Slot, str]:
        if not self.survey.english:
            return {}  # The verifier reads English only; the capable model's review judges these.
        cited = [slot for slot in offers if slot.spans]
        proofs = self.prover.prove([(offers[slot], self.survey.sources.evidence(slot.spans)) for slot in cited])
        faults = {
            slot: proof.reason or _KEEP
            for slot, proof in zip(cited, proofs, strict=True)
            if not proof.proved or (sure and proof.score < SURE)
        }
        for slot in offers:
            if (
                not slot.spans
                and slot.job is not jobs.SWAP
                and (found := self.prover.unsupported([offers[slot]], slot.kind, self.survey.spans)[0])
            ):
                faults[slot] = found.fix
        return faults

    def style_fault(self, slot: Slot, text: str) -> str:
        """What makes a sound wording second best."""
        if self.survey.english:
            for sentence in split_sentences(text):
                if found := hard_sentence(sentence, self.excused, self.brief.audience):
                    return f"{found.fix} Replace: {found.term}." if found.term else found.fix
        if slot.kind == "analogy" and any(_image(other.text) & _image(text) for other in self._others(slot)):
            return "Choose another thing to compare it to."
        return _REWORD if slot.spans and self.copies(text) else ""

    def copies(self, text: str) -> bool:
        return bool(runs(text) & self.source_runs)

    def copy_room(self) -> int:
        """How many more statements may keep the source's words."""
        cited = [slot for slot in self.plan.slots if slot.text and slot.spans and slot.kind in ("fact", "definition")]
        return int(COPIED_SHARE * len(cited)) - sum(self.copies(slot.text) for slot in cited)

    def settle(self, slots: Iterable[Slot], last: bool = False) -> None:
        """Fills what is still empty from the source's own words, edited by code where that helps.

        After the `last` round, a wording that is sound but second best will do, for the needed slots first.
        """
        empty = [slot for slot in slots if not slot.text and slot.job and not self.is_redundant(slot)]
        for slot in empty:
            slot.offers, spare, fix = self._own_words(slot), slot.spare, slot.fix
            self.try_offers([slot] if not self.is_redundant(slot) else [])
            slot.fix, slot.spare = fix, spare or slot.spare
        for slot in sorted(empty if last else [], key=lambda slot: not slot.needed):
            counted = slot.kind in ("fact", "definition") and self.copies(slot.spare)
            tolerable = slot.needed or self.style_fault(slot, slot.spare) == _REWORD
            if not slot.text and tolerable and not self.is_redundant(slot) and not (counted and self.copy_room() <= 0):
                slot.text = slot.spare

    def is_redundant(self, slot: Slot) -> bool:
        """Whether a neighbour has already said what an empty slot would."""
        if not slot.spans or slot.kind == "definition" or slot not in self.plan.slots:
            return False
        return any(other.text and other.spans == slot.spans for other in self.plan.part_of(slot).slots)

    def _own_words(self, slot: Slot) -> list[str]:
        if slot.job is jobs.SUM_UP:
            taught = [other.text for other in self.plan.slots if other.text and other.spans == slot.spans]
            return sorted([*taught, self.plainer(slot.about)], key=len)[:1]
        if not slot.spans or any(span.kind != "text" for span in slot.spans):
            return []
        text = self.plainer(slot.about)
        if slot.spans[0].use == "glossary":
            text = f"{self.survey.opening(slot.term or text.partition(':')[0])} {text.partition(': ')[2]}"
        return [text]


def _image(analogy: str) -> set[str]:
    """The everyday thing that an analogy opens with."""
    return set(words.content(analogy)[1:2])

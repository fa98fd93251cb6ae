"""Gets words for slots: from code where the source is plain already, else from the teacher."""

import re
from collections.abc import Iterable

import dspy

from knowledge.sentences import split_sentences
from program.checks import words
from program.models.lines import literal
from program.models.runner import Runner
from program.proof.prover import Prover
from program.writing import editing, jobs, pooling
from program.writing.screen import COPY, REWORD, Screen
from program.writing.slots import Plan, Slot
from program.writing.survey import Survey, told
from signatures.events import Draft
from signatures.lesson import DEFAULT_AUDIENCE, Brief
from signatures.patterns import Pattern
from signatures.writing import Part, Wording

RETRY_TEMPERATURE = 0.7


class Writer(Screen):
    """One lesson's worth of wording."""

    def __init__(
        self, predictor: dspy.Predict, prover: Prover, runner: Runner, brief: Brief, survey: Survey, plan: Plan
    ) -> None:
        super().__init__(prover, brief, survey, plan, runner.capable("teacher"))
        self.predictor, self.runner = predictor, runner
        self.rejected: dict[tuple[Slot, str], Pattern] = {}
        """What was wrong with each of the model's wordings that did not pass as it came."""
        self.context = {
            "language": "" if survey.english else "the language of the given texts",
            "reader": "" if brief.audience == DEFAULT_AUDIENCE else brief.audience,
            "advice": " ".join([*brief.pitfalls, brief.note]).strip(),
        }

    def fill(self, slots: Iterable[Slot]) -> None:
        """One round: code's own offers first, then one `ask` for the slots that are still empty."""
        slots = list(slots)
        self._try_offers(slots)
        self.settle([slot for slot in slots if not slot.tries and slot.job is not jobs.SUM_UP])
        # Two lines of one pooled reply may have come down to the same span.
        empty = {(slot.id.split(".")[0], slot.about) if slot.drawn else slot: slot for slot in slots if not slot.text}
        asked = {slot: slot.job for slot in empty.values() if slot.job}
        tasks = {slot: self.task(f"{slot.id}/{slot.tries}", slot) for slot in asked}
        replies = self.runner.ask(
            "teacher", self.predictor, [*tasks.values()], self._show, optional=True, **self.context
        )
        texts, offered = {reply.id: reply.text for reply in replies}, []
        for slot, job in asked.items():
            slot.tries += 1
            said = job.answer(texts.get(tasks[slot].id, ""))
            if job in jobs.POOLED:
                parts, siblings = self.spread(slot, said), self.plan.part_of(slot).slots
                siblings[siblings.index(slot) : siblings.index(slot) + 1] = parts
                offered += parts
            else:
                slot.offers = self._variants(slot, " ".join(said.split())) if said else []
                offered.append(slot)
        for slot in offered:
            slot.reply = slot.offers[0] if slot.offers else ""
        self._try_offers(offered)
        self._cite_wider([slot for slot in offered if slot.drawn and slot.layout == "step" and slot.tries == 1])

    def _cite_wider(self, steps: list[Slot]) -> None:
        wider = {slot: pooling.widen(slot, self.survey) for slot in steps if slot.reply and not slot.text + slot.spare}
        self._try_offers(list(wider.values()))
        for slot, other in wider.items():
            if other.text or other.spare:
                slot.spans, slot.text, slot.spare, slot.fix = other.spans, other.text, other.spare, other.fix
            elif self.survey.does["how"].get(slot.spans[0], 0) <= 0:
                slot.job = None  # What it cites is no step, so there is nothing to word again.

    def _show(self, reply: Wording) -> None:
        if reply.text.count(" ") > 2:
            self.runner.emit(Draft(text=re.sub(r"^[\w ]+: .*\n", "", reply.text)))

    def task(self, id: str, slot: Slot) -> Part:
        # A model that has copied once will copy again, unless it is asked for fewer words.
        job = jobs.SUM_UP if slot.fix == REWORD and slot.kind == "definition" else slot.job
        assert job is not None
        mends = job is jobs.SIMPLIFY and slot.fix not in ("", REWORD)
        shown, text = job.demos[0][0], slot.about if job in (jobs.SWAP, jobs.GLOSS) else self.plainer(slot.about)
        return Part(
            id=id,
            job=job.instruction,
            start=job.start if self.survey.english else "",
            form=job.form.replace("§", _name_pattern(slot, self.survey.text)).replace("¶", _other_image(slot))
            if self.survey.english
            else "",
            max_tokens=job.max_tokens + len(slot.about) // 8 * bool(slot.spans),
            temperature=RETRY_TEMPERATURE if slot.tries > mends else 0.0,
            topic=self.brief.topic if "topic" in shown and not (job is jobs.GLOSS and text) else "",
            term=(self.survey.spelled_out(slot.term) if job is jobs.GLOSS else slot.term) if "term" in shown else "",
            text=text,
            replace=", ".join(self.to_replace(text)) if "replace" in shown and not mends else "",
            fix=slot.fix,
        )

    def spread(self, pool: Slot, reply: str) -> list[Slot]:
        return pooling.spread(pool, self.plainer(reply), self.survey)

    def _variants(self, slot: Slot, text: str) -> list[str]:
        """A small model often runs on or ends on a claim of its own, so the last sentence may have to go."""
        if slot.job is jobs.SWAP:
            return [text]
        text = editing.tidy(self.plainer(text))
        if slot.job in (jobs.DEFINE, jobs.GLOSS) and (opening := self.survey.opening(slot.term)).startswith(
            ("A ", "An ")
        ):
            text = re.sub(rf"^{re.escape(slot.term)} is\b", lambda _: opening, text, flags=re.IGNORECASE)
        *rest, last = split_sentences(text) or [""]
        said = set(words.content(last))
        invented = len(said - set(words.content(self.plainer(slot.about)))) > len(said) / 2
        spare = invented if slot.spans else slot.kind == "analogy" and " like " in " ".join(rest[1:])
        return [text, " ".join(rest)] if rest and spare else [text]

    def _try_offers(self, slots: list[Slot]) -> None:
        """Gives each slot its first offer that passes, and notes what was wrong with the others."""
        while waiting := [slot for slot in slots if slot.offers and not slot.text]:
            offers = {slot: slot.offers.pop(0) for slot in waiting}
            faults = {slot: self.plain_fault(slot, text) for slot, text in offers.items()}
            faults |= self.proof_faults({slot: text for slot, text in offers.items() if not faults[slot]})
            for slot, text in offers.items():
                fault = faults[slot] or self.style_fault(slot, text)
                slot.fix = fault.reason if fault else ""
                if fault and slot.reply == text and slot.job is not jobs.SWAP:
                    self.rejected[slot, text] = fault.pattern
                if not slot.fix:
                    slot.text = text
                elif not faults[slot]:
                    better = slot.fix == REWORD if slot.spans else len(text) < len(slot.spare)
                    slot.spare = text if better or not slot.spare else slot.spare
                    slot.offers[:0] = self._recast(slot, text)

    def _recast(self, slot: Slot, text: str) -> list[str]:
        """Edits of a sound wording that take away its faults of style."""
        once = list(editing.recast(text)) if self.survey.english else []
        twice = [again for edited in once for again in editing.recast(edited)]
        return [edited for edited in (*once, *twice) if not self.style_fault(slot, edited)][:2]

    def settle(self, slots: Iterable[Slot], last: bool = False) -> None:
        """Fills what is still empty from the source's own words, edited by code where that helps.

        After the `last` round, a wording that is sound but second best will do, for the needed slots first.
        """
        empty = self.empty(slots)
        for slot in empty:
            slot.offers, spare, fix = self._from_source(slot), slot.spare, slot.fix
            self._try_offers([] if self.is_redundant(slot) else [slot])
            slot.fix, slot.spare = fix, spare if slot.tries and spare and slot.fix != REWORD else slot.spare
        for slot in sorted(empty if last else [], key=lambda slot: not slot.needed):
            if slot.text or not slot.spare or self.is_redundant(slot):
                continue
            readable = self.style_fault(slot, slot.spare) == COPY or (
                slot.needed and not self.is_unreadable(slot.spare)
            )
            if readable and not (slot.is_fact and self.copies(slot.spare) and self.copy_room() <= 0):
                slot.text = slot.spare

    def empty(self, slots: Iterable[Slot]) -> list[Slot]:
        return [slot for slot in slots if not slot.text and slot.job and not self.is_redundant(slot)]

    def limit_copies(self) -> None:
        """Facts that were dropped after `settle` may have left the copies over their share."""
        for slot in sorted(self.plan.slots, key=lambda slot: slot.needed):
            if slot.is_fact and not slot.kept and self.copies(slot.text) and self.copy_room() < 0:
                slot.text = ""

    def is_redundant(self, slot: Slot) -> bool:
        """Whether its neighbours have said all that an empty slot would. Else it keeps its main unsaid span."""
        if not slot.spans or slot.kind == "definition" or slot.kept or slot not in self.plan.slots:
            return False
        said = {span for other in self.plan.part_of(slot).slots if other.text for span in other.spans}
        if slot.drawn and (left := [span for span in slot.spans if span not in said]) and left[:1] != slot.spans:
            slot.spans, slot.spare, slot.about = left[:1], "", told(self.survey.passages(left[:1]))
        return said.issuperset(slot.spans)

    def _from_source(self, slot: Slot) -> list[str]:
        if not slot.spans or slot.job in jobs.POOLED or any(span.kind != "text" for span in slot.spans):
            return []
        text = self.plainer(slot.about)
        if slot.spans[0].use == "glossary" and ": " in text:
            term, _, gloss = text.partition(": ")
            opening = self.survey.opening(self.survey.as_written(term))
            bare = opening.endswith(" is") and not re.match(r"(?:an?|the|one|how|what|when) ", gloss)
            text = f"{opening} {('an ' if gloss[:1] in 'aeiou' else 'a ') * bare}{gloss}"
        return [text if re.search(r"[.:?!][\"”’)]?$", text) else f"{text}."]


def _other_image(slot: Slot) -> str:
    """Told not to say 'thermostat', a small model says it. Barring the first letter works."""
    last = re.match(r"Think of an? ([a-z])", slot.spare)
    return f"an? [^{last[1]} ]" if last else ""


def _name_pattern(slot: Slot, source: str) -> str:
    """The term as a sentence may open with it: in the numbers and with the articles that the source gives it."""
    name = re.sub(r"^(?:an?|the) ", "", slot.term, flags=re.IGNORECASE)
    head, _, last = name.rpartition(" ")
    plural = last.islower() and last.endswith("s") and " of " not in name
    single = f"{head} {words.lemma(last)}".strip() if plural else name
    counted = single != name or re.search(rf"(?i)\b(?:an?|each|one) {re.escape(name)}\b|\b{re.escape(name)}s\b", source)
    named = name.startswith("`") or (name.isupper() and not re.search(rf"\b{re.escape(name)}s\b", source))
    articles = "" if named else "(An? |The )?" if counted or f"the {name}" in source else ""
    one, many = ("|".join(map(literal, dict.fromkeys((word, editing.upper(word))))) for word in (single, name))
    short = re.search(rf"{re.escape(name)}( \([A-Z]+\))", slot.about)
    return f"({articles}({one})|{many}){literal(short[1]) if short else ''}"

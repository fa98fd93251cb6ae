"""Plans a lesson in code: which spans each section teaches, in what order, and what the model must word."""

import re

from program.checks import words
from program.writing import closing, jobs, process
from program.writing.concepts import (
    LIGHT,
    Concept,
    choose_concepts,
    subject,
    subject_terms,
    tidy_heading,
)
from program.writing.editing import plainer, spell_units
from program.writing.slots import Outline, Plan, Slot, code, link
from program.writing.survey import SAME, Survey, mentions, plain, told
from signatures.lesson import Kind, Layout
from signatures.sources import Span

EARLY = 0.5
"""A reason that does not name the subject stands in the first quarter of a source."""
ENOUGH_REASON = 2.5
"""With weaker reasons in the sources, the lesson gives one of its own too."""
RELEVANT = 0.35
"""The similarity at which a sentence speaks of a point that was asked for."""

_WHY_HEADING = re.compile(r"\b(?:why|importance|purpose|benefits?|motivation|rationale)\b", re.IGNORECASE)


class Planner:
    """`again` asks a section for its next best plan, after the one before it failed."""

    def __init__(self, survey: Survey, must_cover: list[str]) -> None:
        self.survey, self.must_cover = survey, must_cover
        self.name = subject(survey.topic)
        self.taken: set[Span] = set()
        term, self.meaning = self._meaning()
        self.term = survey.as_written(term)
        self.short_name = self.term if mentions(self.term, self.name) else self.name
        self.taken.update(self.meaning)
        reasons = self._reasons()
        self.cases = process.cases(survey)[:1]
        told_as_cases = {span for case in self.cases for span in case}
        self.flows = process.step_pools(
            survey, told(self.meaning) or survey.topic, self.term, {*reasons, *told_as_cases}
        )
        steps = {span for flow in self.flows[:1] for span in flow if survey.does["how"][span] > 1}
        self.concepts = choose_concepts(survey, self.taken, steps)
        self.terms = [concept.term for concept in self.concepts if concept.term]
        self.reasons = [span for span in reasons if not self._runs_ahead(span)]
        self.nature = self._nature()
        for concept in self.concepts:
            concept.facts = [span for span in concept.facts if span not in self.nature] or concept.facts
        self.gist = told(self.meaning or self.nature[:2] or survey.body[:1])

    def plan(self) -> Plan:
        why, what = self.why(), self.what()
        parts = [why, what, *(self.concept(f"idea{n}", concept) for n, concept in enumerate(self.concepts, 1))]
        parts += [self.how(), self.example()]
        points = [point for point in self.must_cover if words.key(point) not in map(words.key, self.terms)]
        parts[-1:-1] = filter(None, (self.point(f"point{n}", point) for n, point in enumerate(points, 1)))
        parts.append(closing.takeaways(self.survey, self.gist, parts))
        parts.append(closing.next_steps(self.survey, parts))
        return Plan(self.survey.topic, parts)

    def facts(
        self, stem: str, spans: list[Span], said: list[Span] | None = None, kind: Kind = "fact", needed: bool = False
    ) -> list[Slot]:
        """A slot for each sentence with what it leans on, and for the code or formula that it leads into."""
        slots: list[Slot] = []
        said = list(said or [])
        for span in spans:
            passage = [part for part in self.survey.passage(span) if part not in said]
            said += passage
            if passage:
                id = f"{stem}.{len(slots) + 1}"
                slots.append(Slot(id, kind, jobs.SIMPLIFY, passage, told(passage), needed=needed))
                if shown := self.survey.shown_after(span):
                    slots.append(code(f"{id}.code", shown))
        return slots

    def _meaning(self) -> tuple[str, list[Span]]:
        """The subject's name in the sources, and the passage that says what it is."""
        survey, names, says = self.survey, subject_terms(self.survey), self.survey.does["what"]
        for name in names:
            # "X is exactly what it sounds like. It is …" defines X in its second sentence.
            carried = [
                span
                for span in survey.body
                if re.match(r"(?:It is|They are) (?:an?|the) ", span.text)
                and mentions(name, " ".join(survey.passage(span)[0].text.split()[:4]))
            ]
            if found := [*carried, *survey.definitions(name)]:
                # "X is a popular tool" has the form of a definition too.
                return name, survey.passage(next((span for span in found if says[span] > 2), found[0]))
        # The topic may be a phrase, like "How a bill becomes a law", around a word that the sources define.
        for name in words.content(self.name):
            if found := [span for span in survey.definitions(name) if says[span] > 1]:
                return name, survey.passage(found[0])
        return next((name for name in names if len(survey.uses(name)) > 1), self.name), []

    def _nature(self) -> list[Span]:
        """The passages that come nearest to saying what the subject is."""
        survey = self.survey
        says = survey.does["what"]
        near, whole = survey.near(f"What {self.name} is and does"), self._is_defined_plainly()
        if self.meaning and not whole:
            near = survey.near(told(self.meaning))
        worth = {
            span: near[span]
            + survey.centrality[span]
            - (0.15 if whole else 0.04) * survey.burden(span, self.terms)
            - 0.9 * (survey.lateness(span) if span.use == "body" else 0.45)
            + 0.08 * min(says[span], 2)
            - 0.25 * (survey.does["why"][span] > 0)
            - 0.15 * bool(re.search(r"\d", span.text))
            for span in survey.body
            if span.use != "glossary"
            and says[span] > -0.5
            and (self._about_subject(span, 5 if whole else 12) or (self.meaning and not whole))
            and not (survey.shown_after(span) or len(words.content(span.text)) < 4)
            and not re.search(r"`|\b(?:we|our|this \w+)\b", span.text)
            and not (whole and len(survey.terms_in[span]) > 1)
            and not (self.meaning and any(mentions(term, " ".join(span.terms)) for term in self.terms))
            and not (self.meaning and self._runs_ahead(span))
            and not (whole and (survey.burden(span) >= LIGHT or span.use != "body"))
        }
        if not whole:
            self.taken -= set(worth) - set(self.reasons)
        return self._best(worth, 2 if whole else 1 if self.meaning else 3, 0.4 if whole else 0.0)

    def _is_defined_plainly(self) -> bool:
        return bool(self.meaning) and not re.search(r"[=^∝]", told(self.meaning))

    def _runs_ahead(self, span: Span) -> bool:
        """Whether it uses a concept that the lesson has yet to teach."""
        return any(mentions(term, told(self.survey.passage(span))) for term in self.terms)

    def _about_subject(self, span: Span, within: int = 16) -> bool:
        names, opening = subject_terms(self.survey), " ".join(told(self.survey.passage(span)).split()[:within])
        return any(mentions(name, opening) for name in names)

    def _best(self, worth: dict[Span, float], count: int, floor: float) -> list[Span]:
        """The best few sentences that are still free, with what they lean on."""
        chosen: list[Span] = []
        for span in sorted(worth, key=lambda span: -worth[span]):
            repeats = any(self.survey.alike(span.text, other.text) > SAME for other in [*chosen, *self.meaning])
            if len(chosen) < count and worth[span] > floor and not repeats and span not in self.taken:
                chosen.append(span)
        passages = self.survey.passages(chosen)
        self.taken.update(passages)
        return passages

    def _reasons(self) -> list[Span]:
        survey = self.survey
        near, says = survey.near(f"Why {self.name} is important and useful"), survey.does["why"]
        worth = {
            span: near[span]
            + 0.15 * min(says[span], 3)
            + 0.25 * bool(_WHY_HEADING.search(span.heading))
            + 0.2 * self._about_subject(span)
            - 0.08 * survey.burden(span)
            - 0.3 * survey.lateness(span)
            for span in survey.body
            if span.use in ("body", "summary") and says[span] + bool(_WHY_HEADING.search(span.heading)) > 1
            if self._about_subject(span, 9) or survey.lateness(span) < EARLY or _WHY_HEADING.search(span.heading)
        }
        return self._best(worth, 2, 0.4)

    def why(self, again: int = 0) -> Outline:
        stem = f"why{again or ''}"
        slots = [Slot(f"{stem}.open", "link", jobs.OPEN, about=self.gist, needed=True)]
        if self.reasons:
            slots.append(Slot(stem, "fact", jobs.WHY, self.reasons, told(self.reasons), self.short_name, "paragraph"))
        if again or sum(self.survey.does["why"].get(span, 0) for span in self.reasons) < ENOUGH_REASON:
            slots.append(Slot(f"{stem}.use", "link", jobs.BENEFIT, about=self.gist, layout="paragraph", needed=True))
        return Outline("why", "Why it matters", slots)

    def what(self, again: int = 0) -> Outline:
        stem, term, spans = f"what{again or ''}", self.term, self.meaning
        # The plain meaning comes first. It is kept only if the sources' own does not come out plain.
        slots = [Slot(f"{stem}.plain", "background", jobs.GLOSS, term=term, needed=True, tries=again)]
        if self._is_defined_plainly():
            slots.append(Slot(f"{stem}.is", "definition", jobs.DEFINE, spans, told(spans), term, needed=True))
        if self.meaning:
            slots += self.facts(stem, self.nature, spans)
        elif self.nature:
            slots.append(Slot(f"{stem}.is", "definition", jobs.WHAT, self.nature, told(self.nature), term))
        return Outline("what", "What it is", slots)

    def concept(self, stem: str, concept: Concept) -> Outline:
        slots, said = [], []
        if concept.definition:
            said = self.survey.passage(concept.definition)
            # A command is explained by what it does, not by what it is.
            job = jobs.SIMPLIFY if concept.term.startswith("`") else jobs.DEFINE
            slots.append(Slot(f"{stem}.is", "definition", job, said, told(said), concept.term, needed=True))
            slots += self.facts(stem, concept.facts, said)
        elif shown := [span for span in concept.facts if self.survey.shown_after(span)]:
            slots += self.facts(stem, [span for span in concept.facts if span.order <= shown[0].order][-3:])
        else:
            slots.append(Slot(stem, "fact", jobs.EXPLAIN, concept.facts, told(concept.facts), concept.heading))
        slots[0].needed = True
        name = concept.term or concept.heading
        if not concept.term:
            # A heading like "Tell curl to follow" is no thing to compare; its most telling word is.
            text = f"{concept.heading} {slots[0].about}"
            name = (
                name if len(name.split()) < 4 else next((w for w in self.survey.key_words if mentions(w, text)), name)
            )
        analogy = Slot(f"{stem}.like", "analogy", jobs.COMPARE, [], slots[0].about, name, "paragraph", needed=True)
        if concept.likeness:
            analogy.offers = [plain(concept.likeness)]
        return Outline("concept", concept.heading, [*slots, analogy])

    def point(self, stem: str, point: str) -> Outline | None:
        """A section on a point that the user asked for, if the sources speak of it."""
        near = self.survey.near(point)
        pool = [span for span in self.survey.prose if near[span] > RELEVANT or mentions(point, span.text)]
        wanted = set(words.content(point))
        pool.sort(key=lambda span: -near[span] - len(wanted & set(words.content(span.text))) / (2 * len(wanted) or 1))
        facts = self.survey.in_order(pool[:2])
        return self.concept(stem, Concept(tidy_heading(point), "", None, facts)) if facts else None

    def how(self, again: int = 0) -> Outline:
        survey, stem = self.survey, f"how{again or ''}"
        lists = process.step_lists(survey)
        ways = [*lists, *self.flows]
        spans = ways[again % len(ways)] if ways else survey.body[: process.MAX_STEPS]
        slots = [link(f"{stem}.lead", "Here is what happens, in order.")]
        if spans in lists:
            slots += [
                Slot(f"{stem}.{n}", "fact", jobs.SIMPLIFY, [span], plain(span), layout="step", needed=True)
                for n, span in enumerate(spans, 1)
            ]
        else:
            if sum(survey.does["how"].get(span, 0) > 1 for span in spans) < 3:
                # The sources tell no flow, so it has to be put together, starting from what the thing is.
                spans = list(dict.fromkeys([*self.meaning, *spans]))
            spans = list(dict.fromkeys(part for span in spans for part in survey.passage(span)))
            steps = Slot(stem, "fact", jobs.STEPS, spans, told(spans), layout="step", needed=True, tries=again // 2)
            # A small model heeds this beside the text, and not among its instructions.
            steps.fix = "Begin with what starts it. Make each step lead to the next, with no 'if'."
            slots.append(steps)
        return Outline("how", "How it works", slots + self._rule(stem))

    def _rule(self, stem: str) -> list[Slot]:
        formula = process.key_formula(self.survey)
        if not formula:
            return []
        slots = [link(f"{stem}.rule", "You can write the rule in one line:"), code(f"{stem}.formula", formula)]
        if meanings := process.symbols(self.survey, formula):
            legend = " ".join(f"{letter} is the {name}." for letter, (name, _) in meanings.items())
            spans = self.survey.in_order(span for _, span in meanings.values())
            slots.append(Slot(f"{stem}.letters", "fact", spans=spans, offers=[f"Here, {legend}"], needed=True))
        return slots

    def example(self, again: int = 0) -> Outline:
        stem = f"example{again or ''}"
        if again < len(self.cases):
            return Outline("example", "A worked example", self._retold(stem, self.cases[again]))
        steps = [span for slot in self.how().slots if slot.layout == "step" for span in slot.spans]
        about = told(list(dict.fromkeys([*self.meaning, *steps]))[:5])
        story = Slot(stem, "example", jobs.STORY, about=about, needed=True, tries=again)
        return Outline("example", "A worked example", [story])

    def _retold(self, stem: str, case: list[Span]) -> list[Slot]:
        slots = [link(f"{stem}.lead", "Let us follow one case from its start to its result.")]
        quoting = False
        for n, span in enumerate(case, 1):
            id, leads_in = f"{stem}.{n}", n < len(case) and case[n].kind == "formula"
            # A question, or what someone in the case says, is set out word for word.
            marks = len(re.findall('[“”"]', span.text)) if span.kind == "text" else 0
            if span.kind != "text":
                slots.append(code(id, span))
            elif quoting:
                slots[-1].text += f" {span.text}"
            elif span.text.endswith("?") or marks:
                slots.append(Slot(id, "example", text=spell_units(plainer(span.text, self.terms)), needed=True))
            elif leads_in and not span.text.endswith("."):
                slots.append(Slot(id, "example", text="Now put the numbers in:"))
            else:
                layout: Layout = "paragraph" if n > 1 and span.block != case[n - 2].block else "inline"
                slots.append(Slot(id, "example", jobs.SIMPLIFY, [span], plain(span), layout=layout, needed=True))
            quoting ^= marks % 2 == 1
        if case[-1].kind == "formula":
            result = case[-1].text.rpartition("=")[2].strip(" .,")
            slots.append(Slot(f"{stem}.end", "example", text=spell_units(f"So the answer is {result}."), needed=True))
        return slots

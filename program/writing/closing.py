"""Plans the two lists that end a lesson: its takeaways and the learner's next steps."""

import re

from program.checks import words
from program.checks.terms import find_terms
from program.writing import jobs
from program.writing.concepts import CONCEPTS, is_furniture, tidy_heading
from program.writing.slots import Outline, Slot, link
from program.writing.survey import Survey, told
from signatures.sources import Span

TAKEAWAYS = 6
NEXT_STEPS = 4
PRACTICE = (
    "Make up an example of your own, and explain it to a friend.",
    "Cover the steps with your hand. Then say them in order from memory.",
    "Write down each new word. Next to it, write what it means.",
    "Tell the example again in your own words, without looking at it.",
    "Write one question that you still have. Then ask someone who knows the subject.",
)


def takeaways(survey: Survey, gist: str, parts: list[Outline]) -> Outline:
    """The author's own summary where it keeps to what was taught, else the lesson's main points."""
    taught = [slot for part in parts for slot in part.slots if slot.spans and slot.job and slot.kind != "example"]
    known = [term for slot in taught for span in slot.spans for term in survey.terms_in.get(span, [])]
    summary = [[span] for span in survey.body if span.use == "summary" and survey.burden(span, known) < 0.5]
    # The others wait for the lesson's own words: each sums up the lead of the section that its id names.
    leads = ["what", "why", *(f"idea{n}" for n in range(1, CONCEPTS + 1))]
    slots = [Slot(f"remember.{stem}", "fact", jobs.SUM_UP, layout="bullet") for stem in leads]
    slots[2:2] = [
        Slot(f"remember.{n}", "fact", jobs.SUM_UP, spans, told(spans), layout="bullet")
        for n, spans in enumerate(summary, 1)
        if survey.alike(told(spans), gist) < 0.7
    ][:2]
    return Outline("takeaways", "Key takeaways", slots[:TAKEAWAYS])


def next_steps(survey: Survey, parts: list[Outline]) -> Outline:
    used = {span.heading for part in parts for slot in part.slots for span in slot.spans}
    left = {span.heading: span for span in survey.prose if span.heading not in used and span.use == "body"}
    unread = [h for h in left if not is_furniture(h) and len(words.tokens(h)) > 1]
    unread.sort(key=lambda heading: -survey.alike(heading, survey.topic))
    tasks = [span.text for span in survey.spans if span.use == "exercise" and _is_question(span, survey)]
    steps = [
        "Read the start of this lesson again. Can you now explain what happens there?",
        *(f"Try this question: {task}" for task in tasks[:1]),
        *(f"Read about “{tidy_heading(heading)}” in `{left[heading].source}`." for heading in unread[:2]),
        *PRACTICE,
    ]
    slots = [link(f"next.{n}", text, "bullet") for n, text in enumerate(steps[:NEXT_STEPS], 1)]
    return Outline("next", "Next steps", slots)


def _is_question(span: Span, survey: Survey) -> bool:
    """An exercise that is one short question and needs nothing beside it."""
    alone = all(not other or other.block != span.block for other in (survey.sources.beside(span, s) for s in (-1, 1)))
    points = re.search(r"\b(?:following|below|above|shown|these|this|which)\b", span.text, re.IGNORECASE)
    known = not find_terms(span.text, survey.spans, survey.topic)
    return alone and known and span.text.endswith("?") and 6 <= len(span.text.split()) <= 20 and not points

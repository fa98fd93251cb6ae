"""Splits a reply that draws on several spans into statements, and works out what each one cites."""

import re
from dataclasses import replace

from knowledge.sentences import split_sentences
from program.checks import words
from program.writing import jobs
from program.writing.process import is_event
from program.writing.slots import Slot
from program.writing.survey import Survey, leans, told
from signatures.sources import Span

MOST_SPANS = 3
SHORT = 14


def spread(pool: Slot, reply: str, survey: Survey) -> list[Slot]:
    """With no usable reply, each span of the pool gets a slot of its own."""
    drawn = [(line, _origin(line, pool.spans, survey)) for line in _lines(pool, reply)]
    if drawn and pool.job is jobs.EXPLAIN:
        # A short sentence that gives a number or a command is too useful to leave to the model's choice.
        drawn += [("", [s]) for s in pool.spans if re.search(r"[\d`]", s.text) and len(s.text.split()) <= SHORT]
        drawn.sort(key=lambda pair: survey.position[pair[1][0]])
    slots = []
    for n, (line, spans) in enumerate(drawn or [("", [span]) for span in pool.spans]):
        defines, steps = pool.kind == "definition" and n == 0, pool.layout == "step"
        slots.append(
            Slot(
                id=f"{pool.id}.{n + 1}",
                kind="definition" if defines else "fact",
                job=jobs.DEFINE if defines else jobs.SIMPLIFY,
                spans=spans,
                about=told(survey.passages(spans)),
                term=pool.term if defines else "",
                layout=pool.layout if n == 0 or steps else "inline",
                needed=steps or (n == 0 and pool.job is not jobs.WHAT),
                offers=[line] if line else [],
                tries=1,
                drawn=True,
            )
        )
    return slots


def widen(slot: Slot, survey: Survey) -> Slot:
    """The same step, citing also the sentences most like it. A step often sums up what the sources say apart."""
    near = survey.near(slot.reply)
    nearest = sorted(survey.body, key=lambda span: -near[span])
    spans = survey.in_order(list(dict.fromkeys([*slot.spans, *nearest]))[: MOST_SPANS + 1])
    return replace(slot, spans=spans, about=told(spans), offers=[slot.reply], reply="")


def _lines(pool: Slot, reply: str) -> list[str]:
    if pool.job is jobs.STEPS:
        steps = [line.strip() for line in re.split(r"(?:^|\n)\s*\d+[.)]\s*|\n", reply)]
        return [step for step in steps if step and is_event(step)]
    lines: list[str] = []
    for sentence in split_sentences(" ".join(reply.split())):
        if lines and leans(sentence):
            lines[-1] += f" {sentence}"
        else:
            lines.append(sentence)
    return lines


def _origin(line: str, pool: list[Span], survey: Survey) -> list[Span]:
    """First the span that a line is most like, then each that supplies a number, code or several more words."""

    def supplied(span: Span, wanted: set[str]) -> int:
        found = wanted & _tokens(told(survey.passage(span)))
        return sum(1 if token.isalpha() else 3 for token in found)

    wanted = _tokens(line)
    chosen = [max(pool, key=lambda span: supplied(span, wanted) / (len(wanted) or 1) + survey.alike(line, span.text))]
    while len(chosen) < MOST_SPANS:
        wanted -= _tokens(f"{chosen[-1].heading} {told(survey.passage(chosen[-1]))}")
        best = max(pool, key=lambda span: supplied(span, wanted))
        if supplied(best, wanted) < 2:
            break
        chosen.append(best)
    return chosen


def _tokens(text: str) -> set[str]:
    return {*words.content(text), *re.findall(r"\d+|(?<=`)[\w-]*[-_\d][\w-]*", text)}

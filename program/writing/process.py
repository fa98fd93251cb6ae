"""Finds where the sources say how the subject works, and where they work through one case."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import mean

from program.checks import words
from program.writing.survey import SAME, Survey, leans, mentions
from signatures.sources import Span

MAX_STEPS = 7
POOL = 6
MAX_EXAMPLE = 14

_SEQUENCE = re.compile(
    r"\b(?:first|second|then|next|finally|begins?|starts?|after|once|in turn|steps?|stages?|before|until)\b"
    r"|^(?:when|if|as|to \w+)\b",
    re.IGNORECASE,
)
_ACTION = re.compile(
    r"\b(?:caus|creat|send|turn|convert|trigger|activat|produc|releas|mov|enter|appl|compar|calculat|measur|stor|put"
    r"|add|respond|report|pass|tak|transfer|absorb|led|lead|combin|suppl|limit|driv|push|exert|detect|monitor|ask"
    r"|build|mak|sav|typ|open|run|print|find|choos|cut|flow|impos|began|spread|repeal|receiv|return|check|giv)"
    r"(?:e|es|s|ed|ing|y|ies)?\b",
    re.IGNORECASE,
)
_STAGES = re.compile(r"\b(?:two|three|four|five|six|several) (?:\w+ )?(?:stages|steps|phases|components|parts)\b", re.I)
_STATE = re.compile(r"\b(?:is|are|was|were|has|have|includes?|might|may|would|can|not|n['’]t)\b", re.IGNORECASE)
_HOW_HEADING = re.compile(r"\b(?:how|works?|steps?|stages?|process|flow|procedure|cycle)\b", re.IGNORECASE)
_CASE = re.compile(r"(?:for (?:example|instance)|suppose|imagine|consider|say that|let['’]?s say)\b", re.IGNORECASE)
_RESULT = re.compile(r"(?:as a result|in the end|finally|the result|therefore|at this point)\b", re.IGNORECASE)
_SUM = re.compile(r"\d.*[-–−+×*/÷].*=.*\d[^=]*$")


def _paragraphs(spans: list[Span]) -> Iterator[list[Span]]:
    for _, run in groupby(spans, key=lambda span: (span.source, span.block)):
        yield list(run)


def _lists(survey: Survey) -> Iterator[list[Span]]:
    """The first sentence of each item, for each list."""
    items: list[Span] = []
    for span in [run[0] for run in _paragraphs(survey.prose) if run[0].item and run[0].use == "body"]:
        if items and (span.item <= items[-1].item or span.headings != items[-1].headings):
            yield items
            items = []
        items.append(span)
    yield items


def step_lists(survey: Survey) -> list[list[Span]]:
    """The source's own lists of steps, best first."""
    near = survey.near(survey.topic)

    def worth(items: list[Span]) -> float:
        lead = survey.sources.beside(items[0], -1)
        announced = _HOW_HEADING.search(items[0].heading) or (lead and _HOW_HEADING.search(lead.text))
        return items[0].numbered * 0.3 + bool(announced) * 0.5 + mean(near[span] for span in items)

    lists = [items for items in _lists(survey) if 3 <= len(items) <= MAX_STEPS + 3 and worth(items) > 0.72]
    return sorted(lists, key=worth, reverse=True)


def step_pools(survey: Survey, gist: str, terms: list[str], avoid: set[Span]) -> list[list[Span]]:
    """Sets of sentences that tell of something happening, from which steps can be drawn. The best set is first."""
    near = survey.near(gist)
    usable = [span for span in survey.body if span.use != "glossary" and span not in avoid]
    usable = [span for span in usable if not survey.shown_after(span) and _ACTION.search(span.text)]
    own = {
        span: near[span] / 2
        + survey.centrality[span] / 2
        + 0.12 * min(len(_SEQUENCE.findall(span.text)), 2)
        + 0.15 * min(len(_ACTION.findall(span.text)), 3)
        - 0.08 * min(len(_STATE.findall(span.text)), 3)
        + 0.06 * min(sum(mentions(term, span.text) for term in terms), 3)
        + 0.3 * bool(re.search(r"\bfirst\b.*\bthen\b", span.text, re.IGNORECASE))
        + 0.2 * bool(_HOW_HEADING.search(span.heading))
        + 0.3 * any(_STAGES.search(s.text) for s in _run_from(survey, span, -1) if s.block == span.block)
        - 0.16 * survey.burden(span, terms)
        - 0.35 * (survey.lateness(span) if span.use == "body" else 0.4)
        for span in usable
    }
    # A paragraph tells a process in order, so a sentence gains from good neighbours.
    worth = {
        span: score + sum(max(own.get(survey.sources.beside(span, step) or span, 0), 0) for step in (-1, 1)) / 8
        for span, score in own.items()
    }
    best: list[Span] = []
    for span in sorted(usable, key=lambda span: -worth[span]):
        if len(best) < 2 * POOL and all(survey.alike(span.text, other.text) < SAME for other in best):
            best.append(span)
    return [survey.in_order(pool) for pool in (best[:POOL], best[:2] + best[POOL : 2 * POOL - 2]) if len(pool) > 2]


def cases(survey: Survey, terms: list[str]) -> list[list[Span]]:
    """The source's own worked examples, best first, each from its set-up to its result."""
    near = survey.near(survey.topic)

    def worth(found: tuple[float, list[Span]]) -> float:
        prose = [span for span in found[1] if span in near]
        if not prose:
            return 0.0
        unknown = {term for span in prose for term in survey.terms_in[span] if not survey.definitions(term)}
        cost = 0.06 * len(unknown - survey.background - set(terms))
        return found[0] + min(max(near[span] for span in prose), 0.3) - cost - survey.lateness(prose[0]) / 3

    found = [*_sums(survey), *_stories(survey), *_sessions(survey)]
    return [case[1] for case in sorted(found, key=worth, reverse=True) if worth(case) > 0.5]


def _run_from(survey: Survey, span: Span, step: int) -> Iterator[Span]:
    while found := survey.sources.beside(span, step):
        span = found
        yield span


def _sums(survey: Survey) -> Iterator[tuple[float, list[Span]]]:
    """A calculation with the sentences that give its numbers."""
    for formula in survey.spans:
        if formula.kind != "formula" or not formula.is_evidence or not _SUM.search(formula.text):
            continue
        given = {float(number) for number in re.findall(r"\d+(?:\.\d+)?", formula.text)}
        case = [formula]
        for span in _run_from(survey, formula, -1):
            if span.kind != "text" or len(case) > 4:
                break
            case.insert(0, span)
            stated = {float(n) for part in case[:-1] for n in re.findall(r"\d+(?:\.\d+)?", part.text)}
            if len(given & stated) >= 2:
                yield 0.8 + 0.2 * survey.in_example(formula), case
                break


def _stories(survey: Survey) -> Iterator[tuple[float, list[Span]]]:
    for span in survey.prose:
        before = survey.sources.beside(span, -1)
        titled = survey.in_example(span) and not (before and survey.in_example(before))
        if not titled and not _CASE.match(span.text):
            continue
        case = [span]
        for after in _run_from(survey, span, 1):
            if after.kind != "text" or not (titled or after.block == span.block) or len(case) == MAX_EXAMPLE:
                break
            case += [after] * (survey.states(after) or (titled and bool(re.search('[?“”"]', after.text))))
            if _RESULT.match(after.text) and len(case) > 3:
                break
        # A story keeps to its case: most sentences take up a word or a thing from the one before.
        pairs = list(pairwise(case))
        linked = sum(leans(b.text) or bool(set(words.content(a.text)) & set(words.content(b.text))) for a, b in pairs)
        events = sum(bool(_ACTION.search(part.text) or _SEQUENCE.search(part.text)) for part in case)
        if len(case) >= 4 and linked >= len(pairs) / 2 and events >= len(case) / 2:
            yield 0.55 + 0.4 * titled + 0.3 * bool(_RESULT.match(case[-1].text)), case


def _sessions(survey: Survey) -> Iterator[tuple[float, list[Span]]]:
    """A few different commands in a row, each after the sentence that asks for it."""
    asked = [
        (span, shown)
        for span in survey.prose
        if (shown := survey.shown_after(span)) and shown.kind == "code" and not span.text[0].islower()
    ]
    taught = " ".join(span.text for span in survey.prose)
    for at in range(len(asked) - 2):
        run = asked[at : at + 3]
        commands = {" ".join(re.findall(r"[a-z_]+", shown.text)[:2]) for _, shown in run}
        close = run[-1][1].order - run[0][0].order < 25 and len({span.source for span, _ in run}) == 1
        outcome = [s for s in list(_run_from(survey, run[-1][1], 1))[:2] if s in survey.terms_in][:1]
        if len(commands) == 3 and close and outcome:
            central = mean(min(taught.count(f"`{command}"), 8) / 8 for command in commands)
            yield 0.3 + 0.5 * central, [*(span for pair in run for span in pair), *outcome]


def is_event(text: str) -> bool:
    """Whether a sentence tells of something happening, as a step must."""
    return bool(_ACTION.search(text)) or not _STATE.search(text)


def key_formula(survey: Survey) -> Span | None:
    """The general rule that the sources repeat most, if there is one."""
    text = " ".join(span.text for span in survey.spans).replace(" ", "")
    rules = [
        span
        for span in survey.spans
        if span.kind == "formula" and span.is_evidence and re.search("[=→]", span.text) and not _SUM.search(span.text)
    ]
    return max(rules, key=lambda span: text.count(span.text.rstrip(".,").replace(" ", "")), default=None)


def symbols(survey: Survey, formula: Span) -> dict[str, tuple[str, Span]]:
    """What each letter of a formula stands for, from phrases like 'the current I'."""
    letters = dict.fromkeys(re.findall(r"(?<![\w.])[^\W\d](?![\w(])", formula.text))
    named = [
        (letter, found[1].lower(), span)
        for span in survey.prose
        for letter in letters
        for found in re.finditer(rf"\b([a-z]{{4,}}),? {letter}(?=[ ,.])(?! [=∝])", span.text)
        if words.is_noun(found[1])
    ]
    meanings = {}
    for letter in letters:
        if uses := [(name, span) for other, name, span in named if other == letter]:
            # The commonest name, from the sentence that names most of the letters.
            meanings[letter] = max(
                uses, key=lambda use: (sum(use[0] == u[0] for u in uses), sum(use[1] == n[2] for n in named))
            )
    return meanings if len(meanings) == len(letters) else {}

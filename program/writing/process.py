"""Finds where the sources say how the subject works, and where they work through one case."""

import math
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import mean

from program.checks import words
from program.checks.example import check_example
from program.checks.fitted import fitted
from program.checks.parts import rate
from program.checks.passages import Passage
from program.checks.text import LessonText, Sentence
from program.writing.survey import Survey, leans, mentions
from signatures.sources import Span

MAX_STEPS = 7
POOL = 5
SURE_STEP = 2.5
"""Beyond this score, being more of a step adds nothing: nearness to the topic decides."""
MAX_EXAMPLE = 14
TRIED_CASES = 4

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
_FIRST_THEN = re.compile(r"\bfirst\b.*\bthen\b", re.IGNORECASE)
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
    # A numbered list may as well hold features or tips.
    flows = [items for items in lists if not survey.english or flow_score(survey, [s.text for s in items]) > 0]
    return sorted(flows, key=worth, reverse=True)


def flow_score(survey: Survey, steps: list[str]) -> float:
    """How surely these read as one flow, as a numbered list."""
    listed = Passage(tuple(Sentence(text, n, block=n, item=n, numbered=True) for n, text in enumerate(steps, 1)))
    return rate(survey.reader, [listed], survey.topic, "how")[0]


def step_pools(survey: Survey, gist: str, subject: str, avoid: set[Span]) -> list[list[Span]]:
    """Sets of sentences that tell one flow, from which steps can be drawn. The best set is first."""
    near, flows, defines = survey.near(gist), survey.does["how"], survey.does["what"]
    terms = [term for term in survey.terms if survey.definitions(term)]
    worth = {
        span: min(flows[span], SURE_STEP)
        + 2 * (near[span] + survey.centrality[span])
        + 0.5 * min(sum(mentions(term, span.text) for term in terms), 3)
        + 0.7 * mentions(subject, span.text)
        - 0.7 * max(survey.does["case"][span], 0)
        - 1.5 * (defines[span] > max(flows[span], 2))
        - bool(re.search(r"[$£€]\d", span.text))
        - 0.35 * survey.burden(span, terms)
        - 1.5 * survey.lateness(span) * (span.use == "body")
        for span in survey.body
        if span.use != "glossary" and span not in avoid and flows[span] > -2
        if not span.text.endswith(":") or _FIRST_THEN.search(span.text) or len(span.text.split()) > 12
    }
    # "First …, then …" tells the whole flow in one sentence. The sentences most like it add the details.
    whole = [span for span in worth if _FIRST_THEN.search(span.text) and flows[span] > 0 and near[span] > 0.3]
    pools = [sorted(worth, key=lambda span: -survey.near(told.text)[span])[:3] for told in whole[:1]]
    while len(pools) < 2 and (pool := _best_stretch(survey, worth)):
        pools.append(pool)
        worth = {span: score - 2 * (span in pool) for span, score in worth.items()}
    return pools


def _best_stretch(survey: Survey, worth: dict[Span, float]) -> list[Span]:
    """A flow is told in one place, so each sentence that lies between its steps counts against it."""
    spans, at = list(worth), survey.position

    def rating(pool: list[Span]) -> float:
        return sum(map(worth.__getitem__, pool)) - 0.7 * math.sqrt(at[pool[-1]] - at[pool[0]] + 1 - len(pool))

    def best_of(stretch: list[Span]) -> list[Span]:
        best = sorted(stretch, key=worth.__getitem__, reverse=True)[:POOL]
        sure = [span for span in best[3:] if worth[span] > 1 and survey.does["how"][span] > 0]
        return survey.in_order(best[:3] + [span for span in sure if len(survey.passage(span)) == 1])

    pools = [best_of(spans[start : start + size]) for start in range(len(spans) - 2) for size in (3, 4, 6, 10, 20, 60)]
    return max(pools, key=rating, default=[])


def cases(survey: Survey) -> list[list[Span]]:
    """The source's own worked examples, best first, each from its set-up to its result."""
    near = survey.near(survey.topic)

    def worth(found: tuple[float, list[Span]]) -> float:
        prose = [span for span in found[1] if span in near]
        if not prose:
            return 0.0
        unknown = {term for span in prose for term in survey.terms_in[span] if not survey.definitions(term)}
        cost = 0.06 * len(unknown - survey.background)
        return found[0] + min(max(near[span] for span in prose), 0.3) - cost - survey.lateness(prose[0]) / 3

    found = sorted([*_sums(survey), *_stories(survey), *_sessions(survey)], key=worth, reverse=True)
    return [case[1] for case in found[:TRIED_CASES] if worth(case) > 0.5 and _is_worked(survey, case[1])]


def _is_worked(survey: Survey, case: list[Span]) -> bool:
    """A sum gets its closing line from us. Anything else must pass C5 as the source tells it."""
    told = LessonText(sentences=[Sentence(span.text, 1) for span in case])
    return case[-1].kind == "formula" or not survey.english or not check_example(told, survey.topic, survey.reader)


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
    tells = survey.does["case"]
    for span in survey.prose:
        before = survey.sources.beside(span, -1)
        titled = survey.in_example(span) and not (before and survey.in_example(before))
        opens = tells[span] > fitted("case") and (not before or tells.get(before, 0) <= 0 or before.block != span.block)
        if not titled and not _CASE.match(span.text) and not (opens and survey.english):
            continue
        case = survey.passage(span)
        for after in _run_from(survey, span, 1):
            if after.kind != "text" or not (titled or after.block == span.block) or len(case) == MAX_EXAMPLE:
                break
            case += [after] * (survey.states(after) or (titled and bool(re.search('[?“”"]', after.text))))
            if _RESULT.match(after.text) and len(case) > 3:
                break
        if not titled and not _CASE.match(span.text) and len(case) > 4:
            # Nothing marks its end, and a paragraph often goes on to other events.
            case = case[: case.index(max(case[3:], key=lambda part: tells.get(part, 0))) + 1]
        # A story keeps to its case: most sentences take up a word or a thing from the one before.
        pairs = list(pairwise(case))
        linked = sum(leans(b.text) or bool(set(words.content(a.text)) & set(words.content(b.text))) for a, b in pairs)
        events = sum(bool(_ACTION.search(part.text) or _SEQUENCE.search(part.text)) for part in case)
        told = sum(tells.get(part, 0) > fitted("case") for part in case)
        if len(case) >= 4 and (
            (linked >= len(pairs) / 2 and events >= len(case) / 2) or (survey.english and told >= 3)
        ):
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
    """False for a definition or a list of kinds, which is no step."""
    return not re.match(r"(?:\w+, )?(?:there (?:is|are|['’]s)|(?:[\w`'’-]+ ){1,5}(?:is|are) (?:an?|the)) ", text, re.I)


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

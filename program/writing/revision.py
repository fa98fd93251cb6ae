"""Opens a finished lesson again, so that only what failed, or what lost its evidence, is written anew."""

import re
from difflib import SequenceMatcher
from itertools import accumulate

from program.checks.form import MIN_ITEMS, MIN_WORDS
from program.writing import closing, jobs
from program.writing.planner import RELEVANT, Planner
from program.writing.slots import Outline, Plan, Slot, code, link
from program.writing.survey import MAX_BACKGROUND, Survey, told
from signatures.checks import Finding
from signatures.lesson import Lesson, Role, Section, Statement
from signatures.patterns import Pattern
from signatures.sources import Span

EDITED = 0.5
"""The share of words that a span must keep to count as an edit of an earlier one."""
DRAFT_TRIES = 2
"""Further tries at its steps that a draft makes by itself."""
MAX_NEW_FACTS = 4
MARGIN = 30
"""Words to have over the form gate's least, which counts them a little differently."""
_REPLAN: dict[Pattern | None, Role] = {
    Pattern.NO_WHAT: "what",
    Pattern.NO_WHY: "why",
    Pattern.NO_HOW: "how",
    Pattern.MISSING_STEP: "how",
    Pattern.NO_EXAMPLE: "example",
    Pattern.UNFINISHED_EXAMPLE: "example",
}
_TERM_FAULTS = (Pattern.UNDEFINED_TERM, Pattern.LATE_DEFINITION, Pattern.UNCLEAR_DEFINITION)


def reopen(lesson: Lesson, survey: Survey) -> Plan:
    """The lesson as a plan whose slots are all filled."""
    spans = {(span.source, span.id): span for span in survey.spans}
    parts = [
        Outline(section.role, section.heading, [_slot(statement, section, spans) for statement in section.statements])
        for section in lesson.sections
    ]
    return Plan(lesson.title, parts)


def _slot(statement: Statement, section: Section, spans: dict[tuple[str, str], Span]) -> Slot:
    cited = [spans[key] for cite in statement.cites if (key := (cite.source, cite.span)) in spans]
    slot = Slot(statement.id, statement.kind, None, cited, told(cited), statement.term, statement.layout)
    slot.text, slot.language, slot.tries, slot.kept = statement.text, statement.language, 2, statement
    slot.needed = statement.kind not in ("fact", "link") or statement.layout == "step"
    slot.needed |= statement is section.statements[0] and section.role not in ("takeaways", "next")
    if statement.kind == "analogy":
        slot.job, slot.term, slot.about = jobs.COMPARE, section.heading, section.statements[0].text
    elif statement.kind == "background":
        slot.job, slot.about = jobs.GLOSS, ""
    elif statement.id.endswith((".open", ".use")):
        slot.job, slot.needed = jobs.OPEN if statement.id.endswith(".open") else jobs.BENEFIT, True
    elif statement.cites and statement.kind != "code":
        slot.drawn = True
        general = jobs.SUM_UP if section.role == "takeaways" else jobs.SIMPLIFY
        slot.job = jobs.DEFINE if statement.kind == "definition" else general
    return slot


def clear(slot: Slot, fix: str) -> Slot:
    """Empties a slot for a new wording. The old one stays on record, and is never accepted again."""
    slot.refused.add(slot.text)
    slot.text, slot.spare, slot.fix = "", "", fix
    return slot


def mend(plan: Plan, planner: Planner, findings: list[Finding]) -> list[Slot]:
    """The slots to write so that the findings are met. Terms are left to the glossary."""
    by_id, slots = {slot.id: slot for slot in plan.slots}, []
    roles = {_REPLAN[finding.pattern] for finding in findings if finding.pattern in _REPLAN}
    for finding in findings:
        slot = by_id.get(finding.statement)
        if finding.pattern is Pattern.MISSING_POINT:
            slots += _add_point(plan, planner, finding.term)
        elif slot and slot.text and slot.job and finding.pattern in _TERM_FAULTS and _is_beyond_help(finding, plan):
            slots.append(clear(slot, f"Leave out '{finding.term}', and do not use the word."))
        elif (
            not slot
            or not slot.text
            or finding.pattern in _REPLAN
            or (finding.pattern in _TERM_FAULTS and not _is_foreign(finding.term, planner.survey))
        ):
            continue
        elif slot.job:
            slots.append(clear(slot, f"{finding.reason} {finding.fix}"))
        elif slot.kind == "example":
            roles.add("example")
        else:
            slot.text = ""
    for role in sorted(roles):
        slots += replan(plan, planner, role, after=DRAFT_TRIES * (role == "how"))
    return [slot for slot in dict.fromkeys(slots) if slot in plan.slots]


def _is_beyond_help(finding: Finding, plan: Plan) -> bool:
    """Whether a term can get no definition, since the lesson has all that may come from outside the sources."""
    return finding.pattern is Pattern.UNDEFINED_TERM and plan.background() >= MAX_BACKGROUND


def _is_foreign(term: str, survey: Survey) -> bool:
    return not any(term.lower()[:-1] in span.text.lower() for span in survey.spans)


def replan(plan: Plan, planner: Planner, role: Role, after: int = 0) -> list[Slot]:
    """`after` is the last try known to have been made, where the plan holds an earlier one."""
    tried = [int(found[1] or 0) for slot in plan.slots if (found := re.match(rf"{role}(\d*)", slot.id))]
    plans = {"why": planner.why, "what": planner.what, "how": planner.how, "example": planner.example}
    part = plans[role](max([*tried, after]) + 1)
    plan.put(part)
    return part.slots


def _add_point(plan: Plan, planner: Planner, point: str) -> list[Slot]:
    part = planner.point(plan.new_id("point"), point)
    if part:
        plan.put(part)
    return part.slots if part else []


def fill_out(plan: Plan, planner: Planner, below: int) -> list[Slot]:
    """More facts for a lesson of `below` words or fewer, and the closing lists again if they ran thin."""
    survey, slots = planner.survey, []
    if (words := size(plan)) <= below:
        cited = {span for slot in plan.slots for span in slot.spans}
        unused = [span for span in survey.body if span not in cited and span.use != "glossary"]
        unused.sort(key=lambda span: survey.burden(span, planner.terms) / 2 - survey.centrality[span])
        sizes = accumulate((0.8 * len(span.text.split()) for span in unused), initial=words)
        more = [span for span, at in zip(unused, sizes, strict=False) if at < MIN_WORDS + MARGIN]
        slots = _take_in(plan, planner, more, "more")
    if not plan.has("takeaways", "next"):
        for part in (closing.takeaways(survey, planner.gist, plan.parts), closing.next_steps(survey, plan.parts)):
            plan.put(part)
            slots += part.slots
    return slots


def size(plan: Plan, tries: int = 2) -> float:
    """The words that a lesson is likely to have, if a slot is asked for at most this often."""
    return sum(len(slot.text.split()) or _expected(slot, tries) for slot in plan.slots)


def _expected(slot: Slot, tries: int) -> float:
    if not slot.job or (slot.tries >= max(tries, 2 * slot.needed) and not slot.spare):
        return 0
    return 0.8 * len(slot.about.split()) if slot.spans else slot.job.max_tokens / 3.5


def fill_lists(plan: Plan) -> None:
    """More things to try, for a lesson with too few list items."""
    for text in closing.PRACTICE:
        items = [slot for slot in plan.slots if slot.text and slot.layout in ("bullet", "step")]
        if len(items) < MIN_ITEMS and plan.has("next") and all(slot.text != text for slot in items):
            plan.parts[-1].slots.append(link(plan.new_id("next"), text, "bullet"))


def _take_in(plan: Plan, planner: Planner, spans: list[Span], stem: str) -> list[Slot]:
    """Adds each span to the section that it is most like, before that section's analogy."""
    homes, added = [part for part in plan.parts if part.role in ("what", "concept")], []
    for span in planner.survey.in_order(spans) if homes else []:
        home = max(homes, key=lambda part: planner.survey.alike(span.text, f"{part.heading}. {part.slots[0].text}"))
        said = [cited for slot in plan.slots for cited in slot.spans]
        home = next((part for part in homes for slot in part.slots for s in slot.spans if _beside(s, span)), home)
        slots = planner.facts(plan.new_id(stem), [span], said)
        at = next((n for n, slot in enumerate(home.slots) if slot.kind == "analogy"), len(home.slots))
        home.slots[at:at] = slots
        added += slots
    return added


def _beside(one: Span, other: Span) -> bool:
    return (one.source, one.block) == (other.source, other.block)


def follow_sources(plan: Plan, planner: Planner, new_ids: set[str]) -> None:
    """Empties the slots whose evidence changed, and adds slots for important new material."""
    survey = planner.survey
    new = [span for span in survey.spans if span.is_evidence and (span.id in new_ids or not new_ids)]
    for slot in plan.slots:
        held = {span.id for span in slot.spans}
        lost = [cite.quote for cite in slot.kept.cites if cite.span not in held] if slot.kept else []
        if not lost:
            continue
        edits = [(quote, edited) for quote in lost if (edited := _edited(quote, new))]
        slot.spans = survey.in_order([*slot.spans, *(span for _, span in edits)])
        old, slot.text, slot.about, slot.tries, slot.kept = slot.text, "", told(slot.spans), 0, None
        if not slot.spans:
            slot.job = None
        elif slot.kind == "code":
            slot.text = code(slot.id, slot.spans[0]).text
        else:
            slot.offers = [_patched(old, edits)]
    changed = [part for part in plan.parts if part.role == "example" and any(not slot.kept for slot in part.slots)]
    if changed and any(slot.kind == "example" and not slot.spans for slot in changed[0].slots):
        # Its uncited lines repeat the numbers of the cited ones.
        plan.put(planner.example())
    cited = {span for slot in plan.slots for span in slot.spans}
    fresh = [span for span in survey.body if span.id in new_ids and span not in cited]
    if not fresh:
        return
    planned = {span for slot in planner.plan().slots for span in slot.spans}
    important = [span for span in fresh if span in planned or survey.centrality[span] > RELEVANT]
    important.sort(key=lambda span: -survey.centrality[span])
    _take_in(plan, planner, important[:MAX_NEW_FACTS], "new")


def _edited(quote: str, spans: list[Span]) -> Span | None:
    rated = [(SequenceMatcher(None, quote.split(), span.text.split()).ratio(), span) for span in spans]
    share, span = max(rated, key=lambda pair: pair[0], default=(0, None))
    return span if share >= EDITED else None


def _patched(text: str, edits: list[tuple[str, Span]]) -> str:
    """The old wording with the source's own replacements made in it, which costs no model call."""
    for quote, span in edits:
        old, new = (re.findall(r"\w+(?:[.,]\d+)*|\S", words) for words in (quote, span.text))
        for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if change == "replace" and end - start == 1:
                put = " ".join(new[new_start:new_end]).replace("\\", r"\\")
                text = re.sub(rf"(?<!\w){re.escape(old[start])}(?!\w)", put, text)
    return text

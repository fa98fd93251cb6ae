"""Gives the late jobs the lesson's own accepted words to work from, in place of the source's."""

from program.writing import jobs
from program.writing.slots import Outline, Plan, Slot
from signatures.lesson import Role

SHORT = 12
"""A fact of no more words is its own summary."""


def retell(plan: Plan, slots: list[Slot]) -> None:
    parts = plan.parts
    for slot in slots:
        part = plan.part_of(slot)
        if slot.job is jobs.COMPARE and part.slots[0].text:
            slot.about = _said([part], "concept", 1 if part.slots[0].term else 2)
        elif slot.job is jobs.SUM_UP and not slot.spans:
            _sum_up(plan, slot)
        elif slot.job is jobs.STORY and _said(parts, "how", 1):
            slot.about = f"{_said(parts, 'what', 1)} {_said(parts, 'how', 5)}"
        elif slot.job in (jobs.OPEN, jobs.BENEFIT):
            slot.about = f"{_said(parts, 'what', 2) or slot.about} {_said(parts, 'why', 1)}".strip()


def _said(parts: list[Outline], role: Role, count: int) -> str:
    found = [slot for part in parts if part.role == role for slot in part.slots if slot.kind not in ("code", "link")]
    return " ".join([slot.text for slot in found if slot.text][:count])


def _sum_up(plan: Plan, slot: Slot) -> None:
    """A takeaway restates the first fact of the section that its id names, and cites what that fact cites."""
    stem = slot.id.removeprefix("remember.")
    leads = [s for s in plan.slots if (s.text or s.spare) and s.is_fact and s.id.startswith(f"{stem}.")]
    leads = [lead for lead in leads if not lead.about.endswith(":")]
    if leads:
        slot.spans, slot.about = leads[0].spans, leads[0].text or leads[0].spare
        slot.offers = [slot.about] if len(slot.about.split()) <= SHORT else []
    else:
        slot.job = None

"""A finished run with every kind of statement and awkward text, for the page and export tests."""

from program.markdown import render
from signatures.checks import SIX, Check, Finding
from signatures.lesson import Lesson, Section, Statement
from signatures.quiz import Question
from signatures.runs import Attempt, Record, Request, Status
from signatures.sources import Span

MARKUP = '<img src=x onerror="window.hacked=1"></script><b>bold</b>'
AWKWARD = "Is {a} = b < c & d ~ #1: café\\n -> 50% // [html] {{c1::x}}"


def cited(id, text, quote, kind="fact", **fields):
    span = Span(source="circuits.md", text=quote, headings=("Resistance",), place=f"line {len(quote)}")
    return Statement(id=id, kind=kind, text=text, cites=[span.cite()], **{"proved": True, **fields})


def sample_record():
    what = [
        cited(
            "a", "A resistor is a part that slows current.", "Resistors impede current.", "definition", term="resistor"
        ),
        Statement(id="b", kind="background", text="An ampere is a unit of current.", term="ampere"),
        cited("c", "Glass resists 10^12 times more.", "Some glass has 10^12 times the resistance.", proved=False),
        cited("d", f"The label reads {MARKUP}.", f"It is labelled {MARKUP}.", layout="paragraph"),
    ]
    how = [
        cited("e", "First, a battery pushes charge.", "A battery drives the charge.", layout="step"),
        cited("f", "Then the resistor slows the charge.", "The charge is slowed in the resistor.", layout="step"),
        cited("g", "R = V/I = 12.0 V/2.50 A", "R = V/I = 12.0 V/2.50 A", "code", language="formula"),
        cited("h", "Finally, the wire gets warm.", "Heat is given off by the wire.", layout="step"),
    ]
    example = [
        Statement(id="i", kind="example", text=f"Zoë measures one ampere with `amps<2>`. {AWKWARD}."),
        cited("j", 'if volts < 5:\n    print("low")', 'if volts < 5:\n    print("low")', "code", language="python"),
    ]
    lesson = Lesson(
        title="Resistance",
        sections=[
            Section(role="what", heading="What it is", statements=what),
            Section(role="how", heading="How it works", statements=how),
            Section(role="example", heading="An example", statements=example),
        ],
    )
    passed = [Check.of(id, []) for id in SIX]
    jargon = Check.of("C3", [Finding(quote="ampere", reason="It is never explained.", fix="Explain it.")])
    text = render(lesson)
    return Record(
        run_id="sample",
        status=Status.SHIPPED,
        topic="Resistance",
        request=Request(topic="Resistance"),
        started="2026-03-04T12:00:00+00:00",
        lesson=text,
        structure=lesson,
        statements=lesson.statements,
        checks=passed,
        attempts=[
            Attempt(number=1, lesson="draft", judged=True, checks=[*passed[:2], jargon, *passed[3:]]),
            Attempt(number=2, lesson=text, judged=True, checks=passed, changes=["Explained “ampere”."]),
        ],
        quiz=[
            Question(
                question="What does a resistor do?",
                options=["It stores charge", "It slows current", "It makes light"],
                answer=1,
                explanation="A resistor is a part that slows current.",
            ),
            Question(
                question=f"{AWKWARD} {MARKUP}?",
                options=["%50% a -> b", "x = {1}", "~10^12 Ω", "`a < b`"],
                answer=0,
                explanation=f"Because {AWKWARD}.",
            ),
        ],
    )

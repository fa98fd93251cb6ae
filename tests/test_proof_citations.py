"""Whatever a lesson holds, its marks lead back to the spans that it was written from."""

import random

import pytest

from program.checks.text import parse_lesson
from program.markdown import render
from program.proof.citations import Citations
from signatures.lesson import Lesson, Section, Statement
from signatures.sources import Span

WORDS = ["river", "gate", "`a[1]`", "x[2]", "*star*", "<b>", "5", "a_b", "oak", "C#", "&amp;", "“lock”", "[3]", "boat"]
HEADINGS = [(), ("Gates",), ("Gates", "Oak: old, new"), ("A *b* [2]",)]


def random_lesson(seed):
    chance = random.Random(seed)

    def sentence():
        return f"The {' '.join(chance.choices(WORDS, k=chance.randint(2, 6)))} {chance.randrange(999)} ends."

    spans = [
        Span(
            source=chance.choice(["notes.md", "old notes (2).pdf", "https://example.org/a_b?c=1"]),
            text=sentence(),
            headings=chance.choice(HEADINGS),
            place=chance.choice(["", "page 2", f"line {n}"]),
            order=n,
        )
        for n in range(8)
    ]
    statements = [
        Statement(
            id=str(n),
            kind="fact",
            text=" ".join(sentence() for _ in range(chance.randint(1, 2))),
            cites=[span.cite() for span in chance.sample(spans, chance.randint(0 if n else 1, 3))],
            layout=chance.choice(["inline", "paragraph", "bullet", "step"]),
        )
        for n in range(6)
    ]
    return (
        render(Lesson(title="T", sections=[Section(role="what", heading="H", statements=statements)])),
        statements,
        spans,
    )


@pytest.mark.parametrize("seed", range(25))
def test_citations_survive_rendering(seed):
    markdown, statements, spans = random_lesson(seed)
    text = parse_lesson(markdown.replace("\n", "\r\n"))
    claims = Citations(text, statements, spans).claims()
    assert [(claim.text, [span.id for span in claim.spans]) for claim in claims] == [
        (statement.text, [cite.span for cite in statement.cites]) for statement in statements
    ]

    nameless = Citations(text, [], [span.model_copy(update={"source": "source 1"}) for span in spans])
    cited = [claim for claim in nameless.claims() if claim.cited]
    for claim, statement in zip(cited, [s for s in statements if s.cites], strict=True):
        assert {cite.span for cite in statement.cites} <= {span.id for span in claim.spans}
    assert not nameless.bad_entries(set())


@pytest.mark.parametrize("seed", range(10))
def test_a_citation_of_a_missing_span_is_always_broken(seed):
    markdown, statements, spans = random_lesson(seed)
    gone = statements[0].cites[0].span
    claims = Citations(parse_lesson(markdown), statements, [span for span in spans if span.id != gone]).claims()
    assert [bool(claim.broken) for claim in claims] == [any(c.span == gone for c in s.cites) for s in statements]


def test_an_invented_entry_is_reported_and_other_authors_footnotes_are_not():
    spans = [Span(source="notes.md", text="Gates are oak.", place="line 1")]
    text = parse_lesson("Gates are oak. [1]\n\n- notes.md: [1] line 1\n- other.md: [2] line 1\n")
    [finding] = Citations(text, [], spans).bad_entries(set())
    assert (finding.line, finding.pattern) == (4, "bad_citation")
    assert not Citations(parse_lesson("Gates are oak. [1]"), [], spans).claims()[0].cited

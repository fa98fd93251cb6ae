"""The checks that need no model: C2, C3 and C6."""

import pytest

from knowledge.documents import read_text
from program.checks.idioms import find_idioms
from program.checks.jargon import unexplained
from program.checks.language import check_language, hard_sentence
from program.checks.standalone import check_standalone
from program.checks.subject import subject_of, topic_of
from program.checks.terms import find_terms
from program.checks.text import parse_lesson
from signatures.lesson import DEFAULT_AUDIENCE
from signatures.patterns import Pattern

SOURCE = read_text(
    "A **stoma** is a pore in a leaf. Gas passes through the stoma. The **guard cell** opens it. "
    "The turgor swells the guard cell. Julius Sachs studied the stoma in Bonn.",
    "leaf.md",
).spans
FILLER = "The sun is up. The day is warm. The wind is low. The leaf is green.\n\n## Later\n\n"
DENSE = (
    "Notwithstanding considerable heterogeneity, contemporary investigations substantiate the proposition that "
    "vegetation modulates atmospheric composition. Such modulation necessitates elaborate physiological coordination."
)


def jargon(text, spans=SOURCE, **more):
    return [(finding.term, finding.pattern) for finding in unexplained(text, spans, "Leaves", **more)]


def language(text, terms=(), audience=DEFAULT_AUDIENCE):
    return {finding.pattern for finding in check_language(parse_lesson(text), list(terms), audience)}


def standalone(text, topic="Leaves"):
    return [finding.pattern for finding in check_standalone(parse_lesson(text), topic)]


@pytest.mark.parametrize(
    "text",
    [
        "A stoma is a tiny hole in a leaf.",
        "A leaf has tiny holes. Each one is called a stoma.",
        "Air enters the stoma, a tiny hole in the leaf.",
        "Air enters the stoma (a tiny hole).",
        "Air enters a tiny hole (stoma).",
        "Air enters through a stoma. This is a tiny hole in the leaf.",
        "- **Stoma**: a tiny hole in a leaf.",
        "**Stoma.** A tiny hole in a leaf.",
        "Air enters a stoma. You can think of a stoma as a tiny door.",
        "“Stoma” means a tiny hole.",
        "A leaf has a tiny hole for air. We call this hole a stoma.",
        "| Word | Meaning |\n|---|---|\n| Stoma | A tiny hole in a leaf |",
    ],
)
def test_a_definition_counts_in_any_usual_wording(text):
    assert jargon(text) == []


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("Air goes into the stoma and then into the leaf.", Pattern.UNDEFINED_TERM),
        ("The stoma is very important.", Pattern.UNDEFINED_TERM),
        ("The stoma is opened in the morning.", Pattern.UNDEFINED_TERM),
        (f"Air enters the stoma. {FILLER}A stoma is a tiny hole.", Pattern.LATE_DEFINITION),
        ("A stoma is a kind of stoma.", Pattern.UNCLEAR_DEFINITION),
        ("A stoma is an epidermal aperture.", Pattern.UNCLEAR_DEFINITION),
    ],
)
def test_a_missing_late_or_empty_definition_fails(text, pattern):
    assert jargon(text)[0] == ("stoma", pattern)


def test_terms_are_phrases_and_rare_words_but_not_names_or_household_things():
    text = "Julius Sachs put a kettle and a leaf on a shelf in Bonn. Then turgor moves each guard cell."
    assert find_terms(text, SOURCE, "Leaves") == ["turgor", "guard cell"]


def test_jargon_is_found_without_sources_too():
    assert [term for term, _ in jargon("The leaf makes ATP. Keep the eigenspectrum in mind.", [])] == [
        "ATP",
        "eigenspectrum",
    ]


def test_an_acronym_is_not_the_everyday_word_that_it_spells():
    assert jargon(f"You don't get it yet. {FILLER}GET is a way to ask for a page.", []) == []


def test_the_topic_may_be_named_before_it_is_explained():
    assert unexplained(f"You need each stoma. {FILLER}A stoma is a tiny hole.", SOURCE, "The stoma") == []


def test_idioms_match_in_any_inflection_but_not_when_meant_literally():
    assert find_idioms("She bit the bullet and rolled up her sleeves.") == ["bit the bullet", "rolled up her sleeves"]
    assert find_idioms("Ana eats a piece of cake.") == []
    assert language("The rest is a piece of cake.") == {Pattern.IDIOM}


def test_a_dense_passage_cannot_hide_in_an_easy_lesson():
    easy = "The sun is up. A leaf takes in the light. It makes food for the plant. " * 15
    assert language(easy) == set()
    findings = check_language(parse_lesson(f"{easy}\n\n{DENSE}\n\n{easy}"), [], DEFAULT_AUDIENCE)
    assert " ".join(finding.quote for finding in findings) == DENSE


def test_plain_words_fail_in_a_tangled_sentence_or_a_run_of_long_ones():
    long = "The sun comes up over the hill and the leaf takes in the light and the plant makes food and the goat eats the plant and then it runs home again. "  # noqa: E501
    tangled = "The leaf, " + "which is green because it holds a thing that is green, " * 4 + "makes food."
    assert (language(long), language(long * 5), language(tangled)) == (set(), *[{Pattern.LONG_SENTENCE}] * 2)


def test_explained_terms_cost_nothing():
    sentence = "Chlorophyll fills each chloroplast."
    assert hard_sentence(sentence.lower(), set()).pattern is Pattern.HARD_WORDS
    assert hard_sentence(sentence.lower(), {"chlorophyll", "chloroplasts"}) is None


def test_the_audience_sets_the_standard():
    formal = "Recent investigations indicate that plants regulate the exchange of gas with the air around them."
    assert language(formal) == language(formal, audience="senior staff with limited English") == {Pattern.LONG_SENTENCE}
    assert language(formal, audience="graduate students") == set()


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("Gas moves as in Figure 3.", Pattern.OUTSIDE_REFERENCE),
        ("The table below gives the sizes.", Pattern.OUTSIDE_REFERENCE),
        ("Follow the blue arrow in the diagram.", Pattern.OUTSIDE_REFERENCE),
        ("Take the numbers from the worksheet.", Pattern.OUTSIDE_REFERENCE),
        ("Use the rule from the previous lesson.", Pattern.OUTSIDE_REFERENCE),
        ("As you already know, there are two kinds.", Pattern.OUTSIDE_REFERENCE),
        ("There are three steps:\n\n1. Cut it.\n2. Dry it.", Pattern.MISSING_STEP),
        ("It cost 4 × 10 = 40. Now it costs 4 × 13 = 52. So the rise is 30%.", Pattern.MISSING_STEP),
        ("They open in the morning.", Pattern.UNCLEAR_REFERENCE),
    ],
)
def test_what_a_learner_cannot_follow_alone(text, pattern):
    assert standalone(text) == [pattern]


@pytest.mark.parametrize(
    "text",
    [
        "The table below gives the sizes.\n\n| Leaf | Size |\n|---|---|\n| Oak | 9 |",
        "![A leaf](leaf.png)\n\nThe picture above shows a leaf.",
        "Think of a painter. She fills the drawing with green.",
        "Ana draws a map. The map shows her garden.",
        'The book says, "See Figure 3."',
        "Leaves are green. To learn more, read Chapter 3 of any plant book.",
        "It cost 4 × 10 = 40. Now it costs 52. So it rose by 12.",
    ],
)
def test_a_reference_to_something_that_is_there_is_fine(text):
    assert standalone(text) == []


def test_the_subject_comes_from_the_topic_or_the_lesson():
    assert [subject_of(t) for t in ("How do vaccines work?", "Introduction to RAG", "C++")] == [
        "vaccines",
        "RAG",
        "C++",
    ]
    assert topic_of(parse_lesson("# Your Tiny Doors\n\nA stoma is a hole. The stoma opens.")) == "stoma"

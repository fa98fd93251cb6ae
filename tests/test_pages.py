import base64
import hashlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from delivery.pages.formula import mathml
from delivery.pages.lesson import render_page
from delivery.pages.text import inline
from signatures.checks import Check, Finding
from signatures.errors import InputError
from tests.sample_record import MARKUP, sample_record


def page(record=None):
    return html.fromstring(render_page(record or sample_record()))


def texts(elements):
    return [" ".join(element.text_content().split()) for element in elements]


def test_each_fact_leads_to_its_source_sentence():
    tree = page()
    note = tree.get_element_by_id(tree.find_class("mark")[0].get("href")[1:])
    assert texts(note.findall("blockquote")) == ["Resistors impede current."]
    assert "circuits.md Resistance, line 25" in note.text_content()
    ids = tree.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert {href[1:] for href in tree.xpath("//a[@data-note]/@href | //nav/a/@href")} <= set(ids)


def test_only_what_was_proved_is_shown_as_proved():
    tree = page()
    assert "7 of 8 cited statements proved" in tree.find_class("lede")[0].text_content()
    (unproved,) = tree.find_class("unproved")
    note = tree.get_element_by_id(unproved.find_class("mark")[0].get("href")[1:])
    assert note.get("aria-label").startswith("Not proved")
    (background,) = tree.xpath("//span[dfn='ampere']")
    assert not background.find_class("mark")
    assert background.getnext().text == "not from your sources"


def test_a_term_opens_its_definition_in_later_sections():
    tree = page()
    notes = {a.text: tree.get_element_by_id(a.get("href")[1:]).text_content() for a in tree.find_class("term")}
    assert "a part that slows current" in notes["resistor"]
    assert "not from your sources" in notes["ampere"]


def test_a_term_that_is_code_opens_its_definition_too():
    record = sample_record()
    record.structure.statements[0].term = "amps<2>"
    assert texts(page(record).xpath("//a[@class='term']/code")) == ["amps<2>"]


def test_checks_repairs_and_known_issues_stand_at_the_top():
    record = sample_record()
    record.checks[4] = Check.of("C5", [Finding(reason="No case is worked.", fix="Add one.")])
    record.known_issues = ["Concrete example: No case is worked."]
    (verdict,) = page(record).find_class("verdict")
    assert verdict.xpath(".//@data-status") == ["PASS"] * 4 + ["FAIL", "PASS"]
    for words in ("It is never explained.", "Explained “ampere”.", "No case is worked."):
        assert words in verdict.text_content()


def test_steps_keep_their_numbers_around_a_formula_and_are_drawn():
    tree = page()
    assert tree.xpath("//ol[@class='steps']/@start") == ["1", "3"]
    drawn = ["A battery pushes charge", "The resistor slows the charge", "The wire gets warm"]
    assert texts(tree.xpath("//figure//li")) == drawn


def test_a_long_step_is_cut_at_a_clause_and_says_so():
    record = sample_record()
    step = "First aid starts with a call for help, which anyone who is near the hurt person can make at once."
    record.structure.sections[1].statements[0].text = step
    assert texts(page(record).xpath("//figure//li"))[0] == "First aid starts with a call for help …"


def test_markup_stays_text_in_every_field():
    record = sample_record()
    record.structure.title = record.structure.sections[0].heading = record.checks[0].note = MARKUP
    record.known_issues = record.attempts[1].changes = [MARKUP]
    for statement in record.structure.statements:
        statement.term = statement.term and MARKUP
        statement.text += MARKUP
        for cite in statement.cites:
            cite.source = cite.heading = cite.where = f"javascript:{MARKUP}"
    tree = page(record)
    assert not tree.xpath("//img | //*[@onerror] | //b[.='bold'] | //a[not(starts-with(@href, '#'))]")
    assert len(tree.xpath("//script")) == 1
    assert tree.findtext(".//h1") == MARKUP


def test_the_policy_admits_only_the_pages_own_style_and_script():
    tree = page()
    (policy,) = tree.xpath("//meta[@http-equiv]/@content")
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy and "'self'" not in policy
    for source in tree.xpath("//style/text() | //script/text()"):
        assert base64.b64encode(hashlib.sha256(source.encode()).digest()).decode() in policy


def test_a_run_without_a_lesson_has_no_page():
    with pytest.raises(InputError, match="no lesson"):
        render_page(sample_record().model_copy(update={"structure": None}))


@pytest.mark.parametrize(
    ("formula", "tag", "parts"),
    [
        ("R = V/I = 12.0 V/2.50 A", "mfrac", [["V", "I"], ["12.0V", "2.50A"]]),
        ("y = (a + b)/(c - d)", "mfrac", [["a+b", "c−d"]]),
        ("E = 1/2 mv^2", "mfrac", []),
        ("g = 9.8 m/s^2", "mfrac", []),
        ("a/b/c", "mfrac", []),
        ("10^12 + 10^-5 + e^(x + 1)", "msup", [["10", "12"], ["10", "−5"], ["e", "x+1"]]),
        ("c = sqrt(a + b)/2.", "msqrt", [["a+b"]]),
        ("2H2 + O2 → 2H2O", "msub", [["H", "2"], ["O", "2"], ["H", "2"]]),
        ("R_total = R_1 + R_2", "msub", [["R", "total"], ["R", "1"], ["R", "2"]]),
    ],
)
def test_a_formula_is_laid_out_only_where_it_reads_one_way(formula, tag, parts):
    assert [texts(found) for found in html.fromstring(mathml(formula)).iter(tag)] == parts


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text("ab12 .+-=/^_(){}[]<&", min_size=1))
def test_no_formula_loses_a_letter_or_digit(formula):
    shown = html.fromstring(f"<div>{mathml(formula)}</div>").text_content()
    assert [c for c in shown if c.isalnum()] == [c for c in formula if c.isalnum()]


def test_a_deeply_nested_formula_is_shown_as_it_is():
    assert "(" * 5000 in mathml("(" * 5000)


def test_powers_and_code_in_a_sentence():
    assert inline("10^-3 of R_1, `a^2 < b`, MAX_AGE") == (
        "10<sup>-3</sup> of R<sub>1</sub>, <code>a^2 &lt; b</code>, MAX_AGE"
    )

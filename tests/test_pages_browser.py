import pytest
from playwright.sync_api import expect

from delivery.pages.lesson import render_page
from tests.browser import browser, new_page  # noqa: F401
from tests.sample_record import MARKUP, sample_record

PHONE = {"width": 360, "height": 640}


@pytest.fixture
def open_lesson(new_page, tmp_path):  # noqa: F811
    (tmp_path / "lesson.html").write_text(render_page(sample_record()), encoding="utf-8")

    def open_it(**options):
        page = new_page(offline=True, **options)
        page.goto((tmp_path / "lesson.html").as_uri())
        return page

    return open_it


def test_a_fact_opens_its_proof_by_mouse_and_by_keyboard(open_lesson):
    page = open_lesson()
    note, mark = page.get_by_role("note"), page.get_by_role("link", name="Source 1", exact=True)
    page.get_by_text("The label reads").click(position={"x": 5, "y": 12})
    expect(note).to_contain_text(f"It is labelled {MARKUP}")
    assert page.evaluate("window.hacked") is None
    mark.press("Enter")
    expect(note).to_contain_text("Resistors impede current.")
    expect(note).to_be_focused()
    page.keyboard.press("Escape")
    expect(note).to_have_count(0)
    expect(mark).to_be_focused()
    page.get_by_role("link", name="resistor", exact=True).click()
    expect(note).to_contain_text("A resistor is a part that slows current.")


def test_on_a_phone_nothing_overflows_and_the_proof_leaves_its_fact_in_view(open_lesson):
    page = open_lesson(viewport=PHONE)
    fact = page.get_by_text("Finally, the wire gets warm.")
    fact.evaluate("fact => fact.scrollIntoView(false)")
    fact.click()
    words, note = fact.bounding_box(), page.get_by_role("note").bounding_box()
    assert 0 <= words["y"] < words["y"] + words["height"] <= note["y"] < PHONE["height"]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_quiz_explains_and_keeps_score(open_lesson):
    page = open_lesson()
    first, second = page.locator(".question").all()
    for question, option in ((first, "It slows current"), (second, "x = {1}")):
        question.get_by_label(option).check()
        question.get_by_text("Check my answer").click()
    expect(first).to_contain_text("That is right. The answer is It slows current. A resistor", use_inner_text=True)
    expect(second.get_by_text("Not quite.")).to_be_visible()
    expect(page.get_by_role("status")).to_have_text("1 of 2 right")
    page.get_by_role("button", name="Try again").click()
    expect(first.get_by_label("It makes light")).to_be_enabled()
    expect(second.get_by_text("Not quite.")).to_be_hidden()


def test_proofs_and_the_quiz_work_without_javascript_and_stay_off_paper(open_lesson):
    page = open_lesson(java_script_enabled=False)
    page.get_by_label("It slows current").check()
    page.get_by_text("Check my answer").first.click()
    expect(page.get_by_text("That is right.").first).to_be_visible()
    page.get_by_role("link", name="Source 1", exact=True).click()
    expect(page.get_by_role("note")).to_contain_text("Resistors impede current.")
    page.emulate_media(media="print")
    expect(page.get_by_role("note")).to_have_count(0)
    expect(page.get_by_role("heading", name="Sources")).to_be_visible()

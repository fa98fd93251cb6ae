import pytest
from playwright.sync_api import expect
from pydantic import SecretStr

from program.studio import Studio
from signatures.errors import ModelError
from tests import teacher
from tests.bench import SOURCE, TOPIC, Bench
from tests.browser import browser, new_page  # noqa: F401
from tests.scripted import scripted_models
from tests.serving import Gate, serve

TAG = "<img src=x onerror=hacked=1>"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
expect.set_options(timeout=60_000)


@pytest.fixture
def page(new_page):  # noqa: F811
    return new_page()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_the_whole_journey_with_markup_in_the_topic_the_source_and_a_reply(page, settings, embedder, prover):
    """The real writer, judge and quiz, with a planted error so that a check fails first."""
    repair, quiz = Gate(), Gate()

    def answer(signature, task, context):
        if signature == "WriteQuestions":
            quiz.hold()
        elif signature == "WriteParts" and any(run.attempts for run in studio.runs.list()):
            repair.hold()
        reply = teacher.answer(signature, task, context)
        return (
            {"text": reply["text"].replace("your boat go up", f"your {TAG} boat go up")} if "text" in reply else reply
        )

    def stays_text(place):
        expect(place).to_contain_text(TAG)
        assert not page.locator("img").count() and page.evaluate("window.hacked") is None

    settings.demo_mode, settings.quiz_questions = "accuracy_failure", 2
    studio = Studio(settings, scripted_models(settings, answer))
    studio.embedder, studio.prover = embedder, prover
    with serve(studio) as client:
        page.goto(str(client.base_url))
        page.get_by_label("Topic").fill(f"{teacher.TOPIC} <img>")
        page.evaluate(DROP, ["locks.md", teacher.SOURCE.replace("# How a lock works", f"# How a lock works \\{TAG}")])
        press(page, "Write the lesson")

        accuracy = page.locator("[data-check=C1]")
        expect(accuracy).to_have_attribute("data-status", "FAIL")
        stays_text(page.locator("#draft"))
        repair.open.set()
        expect(accuracy).to_have_attribute("data-status", "PASS")
        quiz.open.set()

        press(page, "Approve")
        expect(page.get_by_text("Approved on")).to_be_visible()
        expect(page.get_by_role("heading", level=1)).to_contain_text("<img>")
        page.locator(".how .mark").first.click()
        stays_text(page.get_by_role("note"))
        expect(page.get_by_role("note")).to_contain_text("The crew steers the boat into the chamber.")
        page.get_by_text("What each repair changed").click()
        expect(page.get_by_text("Accuracy and grounding failed")).to_be_visible()

        page.locator(".key").first.click()
        page.get_by_text("Check my answer").first.click()
        expect(page.get_by_role("status")).to_have_text("1 of 1 right")

        press(page, "Download")
        with page.expect_download() as started:
            page.get_by_role("link", name="Quiz for Moodle").click()
        assert started.value.path().read_text(encoding="utf-8").count("::[html]") == 2
        page.keyboard.press("Escape")

        press(page, "Send back")
        page.get_by_label("What should change?").fill("Say more about the paddles.")
        press(page, "Send it back")
        expect(page.get_by_role("button", name="Approve")).to_be_visible()
        page.get_by_role("link", name="Past lessons").click()
        expect(page.locator(".runs a")).to_have_text([f"{teacher.TOPIC} <img>"] * 2)
        expect(page.locator(".runs .state").last).to_contain_text("approved")


def test_signing_in_bad_input_stopping_and_resuming(page, settings, embedder):
    settings.token = SecretStr("open sesame")
    bench, gate = Bench(settings, embedder), Gate()
    bench.fail("write", ModelError("The model is down."))
    with serve(bench.studio) as client:
        page.goto(str(client.base_url))
        page.get_by_label("Token").fill("wrong")
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_contain_text("not the token")
        page.get_by_label("Token").fill("open sesame")
        press(page, "Sign in")

        page.get_by_label("Topic").fill("Baroque opera")
        page.evaluate(DROP, ["tanks.exe", SOURCE])
        expect(page.get_by_role("alert")).to_contain_text("Save it as one of")
        page.evaluate(DROP, ["tanks.md", SOURCE])
        press(page, "Write the lesson")
        expect(page.get_by_role("main")).to_contain_text("Nothing about “Baroque opera” was found in tanks.md.")
        page.get_by_role("link", name="Start again").click()

        page.get_by_label("Topic").fill(TOPIC)
        page.locator("[type=file]").set_input_files(bench.source)
        press(page, "Write the lesson")
        expect(page.get_by_text("The model is down.")).to_be_visible()
        bench.script = lambda job, text: (job == "judge" and gate.hold()) or text
        press(page, "Resume")
        assert gate.reached.wait(60)
        press(page, "Stop")
        expect(page.get_by_role("button", name="Stopping…")).to_be_visible()
        gate.open.set()
        press(page, "Resume")
        expect(page.get_by_role("button", name="Approve")).to_be_visible()

        lesson = page.url
        page.goto(f"{client.base_url}/docs")
        expect(page.get_by_text("/generate")).to_be_visible()
        page.goto(lesson)
    press(page, "Approve")
    expect(page.get_by_role("alert")).to_contain_text("Start it again")

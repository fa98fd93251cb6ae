import pytest
from playwright.sync_api import expect
from pydantic import SecretStr

from signatures.errors import ModelError
from tests.bench import SOURCE, TOPIC, Bench
from tests.browser import browser, new_page  # noqa: F401
from tests.serving import Gate, serve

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

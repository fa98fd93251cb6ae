"""The docs name what exists."""

import re
from pathlib import Path

import pytest

from cli import COMMANDS
from program.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_settings_page_lists_every_setting():
    listed = re.findall(r"^\| `LESSONPROOF_(\w+)`", (ROOT / "docs/settings.md").read_text("utf-8"), re.MULTILINE)
    assert [name.lower() for name in listed] == list(Settings.model_fields)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_commands_and_settings_exist(page):
    text = page.read_text("utf-8")
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert set(re.findall(r"(?:^|`)(?:lessonproof|python cli\.py) ([a-z]+)", text, re.MULTILINE)) <= set(COMMANDS)
    assert {name.lower() for name in re.findall(r"LESSONPROOF_([A-Z_]+)", text)} <= set(Settings.model_fields)

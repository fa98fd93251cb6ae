"""Fills a template. A page carries its own styles and script, and its policy lets nothing else load or run."""

import base64
import hashlib
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from delivery.pages import formula, text
from program.quiz.markdown import lettered
from signatures.checks import NAMES, SIX

_HERE = Path(__file__).parent

_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@cache
def _assets(*names: str) -> Markup:
    return Markup("".join((_HERE / "assets" / name).read_text(encoding="utf-8") for name in names))


def _source_hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _day(timestamp: str) -> str:
    moment = datetime.fromisoformat(timestamp).astimezone()
    return f"{moment.day} {moment:%B %Y}"


_TEMPLATES.globals.update(assets=_assets, NAMES=NAMES, SIX=SIX)
_TEMPLATES.filters.update(
    inline=text.inline,
    code=text.code,
    mathml=formula.mathml,
    source_hash=_source_hash,
    day=_day,
    keyed=lambda question: lettered(question, question.answer),
)


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)

"""What DOCX and PPTX share: the zip container, its limits, and Office's formulas."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import Element

from knowledge.readers import formulas
from knowledge.readers.blocks import Unreadable
from knowledge.readers.limits import MAX_BYTES, MAX_XML_BYTES

MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


@contextmanager
def package(data: bytes, kind: str) -> Iterator[io.BytesIO]:
    """The file, once its unpacked size is known to be safe. A library's failure inside means a corrupt file."""
    if data.startswith(_COMPOUND_FILE):
        raise Unreadable(f"is encrypted with a password, or in Office's old format. Save it as a plain {kind} file.")
    try:
        # zipfile never unpacks more than the size that an entry declares.
        entries = zipfile.ZipFile(io.BytesIO(data)).infolist()
        markup = sum(entry.file_size for entry in entries if entry.filename.lower().endswith((".xml", ".rels")))
        if markup > MAX_XML_BYTES or sum(entry.file_size for entry in entries) > 2 * MAX_BYTES:
            raise Unreadable(
                f"unpacks to more than the limit of {MAX_XML_BYTES // 10**6} MB of markup "
                f"or {2 * MAX_BYTES // 10**6:,} MB in all. Split it into smaller files."
            )
        yield io.BytesIO(data)
    except Unreadable:
        raise
    except Exception as error:
        raise Unreadable(f"is corrupt, or not a {kind} file. Open it and save it again.") from error


def equation(element: Element) -> str:
    return " ".join(_math(element).split())


def _math(element: Element) -> str:
    def part(name: str) -> str:
        return ", ".join(_math(child).strip() for child in element.findall(MATH + name))

    def sign(name: str, default: str) -> str:
        found = element.find(f"*/{MATH}{name}")
        return default if found is None else found.get(f"{MATH}val", "")

    match element.tag.removeprefix(MATH):
        case "t":
            return (element.text or "").replace("=", " = ")
        case "f" if sign("type", "") == "noBar":
            return f"{part('num')} choose {part('den')}"
        case "f":
            text = formulas.fraction(part("num"), part("den"))
            return f"({text})" if any(map(str.isalnum, _touching(element))) else text
        case "sSup" | "sSub" | "sSubSup":
            base = part("e")
            text = base + formulas.subscript(base, part("sub")) + formulas.superscript(part("sup"))
            return f"{text} " if _touching(element)[1].isalnum() and ("^" in text or "_" in text) else text
        case "nary":
            bounds = formulas.subscript("", part("sub")) + formulas.superscript(part("sup"))
            return f"{sign('chr', '∫')}{bounds} {part('e')}"
        case "rad":
            return formulas.root(part("e"), part("deg"))
        case "d":
            return sign("begChr", "(") + part("e") + sign("endChr", ")")
        case "func":
            return f" {part('fName')} {part('e')}"
        case "eqArr" | "mr":
            return part("e") + "; "
    return "".join(map(_math, element))


def _touching(element: Any) -> tuple[str, str]:
    """The characters on either side, which multiply it if they are letters or digits."""
    before, after = ("" if e is None else "".join(e.itertext()) for e in (element.getprevious(), element.getnext()))
    return before[-1:], after[:1]


def styled(before: str, text: str, shift: int) -> str:
    """A run of text that is raised (shift above 0), lowered or level."""
    if not shift or not text.strip():
        return text
    shifted = formulas.raised(before, text.strip()) if shift > 0 else formulas.subscript(before, text)
    return shifted + " " * text.endswith(" ")

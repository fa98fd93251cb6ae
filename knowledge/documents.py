"""Files and folders as documents."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from knowledge.readers.blocks import Block, Unreadable, plain
from knowledge.readers.encoding import decode
from knowledge.readers.limits import MAX_BYTES, MAX_CHARACTERS, MAX_FILES, check_length
from knowledge.readers.outline import outline
from knowledge.readers.selectors import Selector, split_selector
from knowledge.readers.spans import to_spans
from signatures.errors import InputError
from signatures.sources import Document, digest

FORMATS = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".rmd", ".qmd"), "Markdown"),
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".rst", ".rest"), "reST"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "HTML"),
    ".pdf": "PDF",
    ".docx": "DOCX",
    ".pptx": "PPTX",
}
_UNITS = {"Markdown": "line", "text": "line", "reST": "line", "PDF": "page", "PPTX": "slide"}
_OUR_MARKERS = {"proof.json", "rejection_log.json", "rejection_log.failed.json"}
_OUR_FILES = re.compile(
    r"(?:lesson|quiz|changes|draft|proof|rejection_log)(?:\..+)?\.(?:md|html|json)|versions|exports"
)

Read = Callable[[bytes, str, str, str], Document]


def read_source(spec: str, skipped: Callable[[str], None], read: Read | None = None) -> list[Document]:
    """Read a file or a folder. A folder's unusable files are reported through `skipped`; a named one raises.

    `read` stands in for read_bytes, so that a caller can remember files that it has seen.
    """
    read = read or read_bytes
    target, selector = split_selector(spec)
    path = Path(os.path.abspath(os.path.expanduser(target)))
    if not target.strip() or not os.path.exists(path):
        hint = " To narrow a source, add #pages=3-9, #slides=2-4 or #chapter=Title." if "#" in target else ""
        raise InputError(f"There is no file or folder named “{target}”.{hint}")
    if not path.is_dir():
        return [_read_file(path, _printable(path.name), read, spec[len(target) :])]
    if selector.unit:
        raise InputError(f"{target} is a folder. Only a file can be narrowed to a {selector.unit}.")
    documents, size = [], 0
    for file in _files(path, skipped):
        try:
            documents.append(_read_file(file, _printable(file.relative_to(path).as_posix()), read))
        except InputError as error:
            skipped(str(error))
            continue
        size += sum(len(span.text) for span in documents[-1].spans)
        if size > MAX_CHARACTERS:
            raise InputError(f"{target} holds over {MAX_CHARACTERS:,} characters of text. Name a smaller folder.")
    if not documents:
        raise InputError(f"The folder {target} holds no readable document. {_supported()}")
    return documents


def read_bytes(data: bytes, name: str, location: str, suffix: str) -> Document:
    """Read a file's content. A selector at the end of `location` narrows it."""
    kind = _format(suffix, name)
    _check_size(len(data), name)
    selector = split_selector(location)[1]
    try:
        if selector.unit not in ("", "chapter", _UNITS.get(kind)):
            usable = f"#{_UNITS[kind]}s=2-4 or " if kind in ("PDF", "PPTX") else ""
            raise Unreadable(f"has no {selector.unit}s. Narrow it with {usable}#chapter=Title.")
        if not data.strip():
            raise Unreadable("is empty.")
        scanned: list[int] = []
        document = _document(
            _blocks(data, name, kind, selector, scanned), name, location, _UNITS.get(kind, ""), selector
        )
    except Unreadable as cause:
        raise InputError(f"{name} {cause}") from cause
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply to read.") from error
    if not document.spans:
        raise InputError(f"{name} has no text to teach from: it is empty apart from headings, pictures or links.")
    return document.model_copy(update={"scanned": scanned})


def read_text(text: str, name: str) -> Document:
    """Read Markdown or plain text that is already in memory. It may yield no spans."""
    from knowledge.readers.markdown import read_markdown

    try:
        check_length(len(text))
        blocks = read_markdown(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    except Unreadable as cause:
        raise InputError(f"{name} {cause}") from cause
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply to read.") from error
    return _document(blocks, name, name, "line", Selector())


def distinct_names(documents: list[Document]) -> list[Document]:
    """Tell apart different files of one name by the folders they lie in, since citations go by name."""
    paths = [Path(split_selector(document.location)[0]) for document in documents]
    names = {path: document.name for path, document in zip(paths, documents, strict=True)}
    for depth in range(2, max((len(path.parts) for path in paths), default=0) + 1):
        counts = Counter(names.values())
        names |= {path: _printable(Path(*path.parts[-depth:]).as_posix()) for path in names if counts[names[path]] > 1}
    return [renamed(document, names[path]) for path, document in zip(paths, documents, strict=True)]


def renamed(document: Document, name: str) -> Document:
    if name == document.name:
        return document
    spans = [span.model_copy(update={"source": name}) for span in document.spans]
    return document.model_copy(update={"name": name, "spans": spans})


def _document(blocks: list[Block], name: str, location: str, unit: str, selector: Selector) -> Document:
    spans = to_spans(selector.chapter(outline(blocks)), name, unit)
    # A heading in the middle of a document names it only if it is of the top rank.
    headings = (block for block in blocks if block.kind == "heading" and (block is blocks[0] or block.level in (0, 1)))
    title = next((plain(block.text) for block in headings if block.text), "")
    content = digest(" ".join(digest(" ¶ ".join((*span.headings, span.text))) for span in spans))
    return Document(name=name, location=location, title=title, hash=content, spans=spans)


def _blocks(data: bytes, name: str, kind: str, selector: Selector, scanned: list[int]) -> list[Block]:
    """Each format's library is imported only when a file needs it."""
    if kind == "PDF":
        from knowledge.readers.pdf import read_pdf

        return read_pdf(data, selector, scanned)
    if kind == "DOCX":
        from knowledge.readers.word import read_docx

        return read_docx(data)
    if kind == "PPTX":
        from knowledge.readers.slides import read_pptx

        return read_pptx(data, selector)
    text = decode(data, name)
    check_length(len(text))
    if kind == "HTML":
        from knowledge.readers.html import read_page

        return read_page(text)
    if kind == "reST":
        from knowledge.readers.rest import read_rest

        return read_rest(text)
    from knowledge.readers.markdown import read_markdown, read_plain

    return read_markdown(text) if kind == "Markdown" else read_plain(text)


def _read_file(path: Path, name: str, read: Read, selector: str = "") -> Document:
    if path.name.startswith(".") or path.resolve().name.startswith("."):
        raise InputError(f"{name} is a hidden file, and those are never read.")
    _format(path.suffix, name)
    try:
        if not path.is_file():
            raise InputError(f"{name} is a broken link or not a regular file.")
        _check_size(path.stat().st_size, name)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error
    return read(data, name, f"{path}{selector}", path.suffix)


def _files(folder: Path, skipped: Callable[[str], None]) -> list[Path]:
    """Listed in full before any is read, so that too large a folder is refused at once."""
    files = []
    for path in _walk(folder, skipped):
        files.append(path)
        if len(files) > MAX_FILES:
            raise InputError(f"{folder} holds over {MAX_FILES:,} files. Name a smaller folder.")
    return files


def _walk(folder: Path, skipped: Callable[[str], None]) -> Iterator[Path]:
    def report(error: OSError) -> None:
        skipped(f"{error.filename} cannot be read: {error.strerror}.")

    for parent, folders, files in os.walk(folder, onerror=report):
        if _OUR_MARKERS.intersection(files):
            # A lesson must never become its own evidence.
            files = [name for name in files if not _OUR_FILES.fullmatch(name)]
            folders[:] = [name for name in folders if not _OUR_FILES.fullmatch(name)]
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files + folders):
            path = Path(parent, name)
            if name.startswith((".", "~$")):
                continue
            if path.is_symlink():
                # What a link reaches inside the folder is read under its own name.
                if not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
                    skipped(f"{_printable(path.relative_to(folder).as_posix())} is a link that leaves the folder.")
            elif not path.is_dir():
                yield path


def _format(suffix: str, name: str) -> str:
    if kind := FORMATS.get("." + suffix.lower().lstrip(".")):
        return kind
    raise InputError(f"{name} is not in a supported format. {_supported()}")


def _supported() -> str:
    return "Lessonproof reads .md, .txt, .rst, .html, .pdf, .docx and .pptx files."


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES // 10**6} MB. Split it into smaller files.")


def _printable(name: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))

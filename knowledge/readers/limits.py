"""How much one source may hold. A 1,000-page textbook has about 3 million characters."""

from knowledge.readers.blocks import Unreadable

MAX_BYTES = 500_000_000
MAX_CHARACTERS = 20_000_000
MAX_PAGES = 5_000
MAX_FILES = 10_000
MAX_XML_BYTES = 200_000_000
"""The markup inside a DOCX or PPTX file, unpacked."""


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise Unreadable(f"holds more than the limit of {MAX_CHARACTERS:,} characters. Split it into smaller files.")


def check_pages(count: int, unit: str) -> None:
    if count > MAX_PAGES:
        raise Unreadable(f"has more than the limit of {MAX_PAGES:,} {unit}s. Choose some with #{unit}s=1-500.")

"""Bytes to text, for sources and for every other text file that a user hands in."""

from signatures.errors import InputError


def decode(data: bytes, name: str) -> str:
    """UTF-8, UTF-16 with its byte-order mark, or Windows-1252, with any line endings."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or "" if data else ""
    if "\0" in text:
        raise InputError(f"{name} is binary, or UTF-16 without a byte-order mark. Save it as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")

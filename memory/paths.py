"""Source locations as they are stored: relative to the file that names them, so that a project can be moved."""

import os
import re
from collections.abc import Callable
from pathlib import Path

# A URL or a bundled reference has no path to change. A #pages= or #chapter= selector is no part of a path.
_LOCATION = re.compile(r"(?!https?://|bundled:)(.+?)(#\w+=.*)?", re.IGNORECASE | re.DOTALL)


def is_path(source: str) -> bool:
    return bool(_LOCATION.fullmatch(source))


def absolute(source: str, folder: Path) -> str:
    return _move(source, lambda path: os.path.abspath(folder / os.path.expanduser(path)))


def relative(source: str, folder: Path) -> str:
    if os.path.splitdrive(source)[0] != folder.absolute().drive:
        return source
    return _move(source, lambda path: Path(os.path.relpath(path, folder)).as_posix())


def _move(source: str, move: Callable[[str], str]) -> str:
    found = _LOCATION.fullmatch(source)
    return move(found[1]) + (found[2] or "") if found else source

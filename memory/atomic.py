"""Replaces files so that a reader, a kill or a full disk never meets half of one."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """All are written aside first, then renamed in order, so a full disk changes none. The caller holds a lock."""
    staged: dict[Path, Path] = {}
    try:
        for name, data in files.items():
            target = folder / name
            target.parent.mkdir(parents=True, exist_ok=True)
            aside = staged[target] = target.with_name(f".{target.name}.part")
            with aside.open("wb") as file:
                file.write(data.encode() if isinstance(data, str) else data)
                file.flush()
                os.fsync(file.fileno())
            with suppress(FileNotFoundError):
                shutil.copymode(target, aside)
        for target, aside in staged.items():
            aside.replace(target)
    finally:
        for aside in staged.values():
            aside.unlink(missing_ok=True)

"""Runs one of our modules in a process of its own."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


class Child:
    """Its output is kept off the terminal. It must end when its stdin closes, so that it never outlives us."""

    def __init__(self, module: str, *arguments: object, **options: Any) -> None:
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            cwd=ROOT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            start_new_session=True,  # Ctrl-C is for the parent to handle.
            **options,
        )
        assert self.process.stdin and self.process.stdout
        self.stdin, self.stdout = self.process.stdin, self.process.stdout

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def last_words(self) -> str:
        """Why it ended."""
        status = self.process.wait()
        if status == -9:
            return "it was killed, most likely for lack of memory"
        self.log.seek(0)
        lines = self.log.read().decode(errors="replace").strip().splitlines()
        return lines[-1].strip()[:400].rstrip(".") if lines else f"it ended with status {status}"

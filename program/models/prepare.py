"""Finds the embedded model's folder."""

import threading
from pathlib import Path

from program.settings import Settings
from signatures.errors import InputError
from signatures.events import Emit


def prepare(settings: Settings, emit: Emit, stop: threading.Event) -> Path:
    folder = Path(settings.local_model).expanduser()
    if not (folder / "openvino_model.xml").is_file():
        raise InputError(f"{folder} is not an OpenVINO export. Set LESSONPROOF_LOCAL_MODEL to a folder that is.")
    return folder

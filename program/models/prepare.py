"""Makes the embedded model ready, once: checks that the machine has room, downloads it and compresses it."""

import os
import re
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from knowledge.hub import MODEL_FILES, cached_folder
from program.models.child import Child
from program.settings import Settings
from signatures.errors import Cancelled, InputError, ModelError
from signatures.events import Emit, Notice, Progress
from signatures.sources import digest

GB, MB = 10**9, 10**6
DEFAULT = Settings.model_fields["local_model"].default
SMALLER = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
WEIGHTS = {DEFAULT: 6_150 * MB, SMALLER: 3_420 * MB}
VERIFIERS = 1_500 * MB
FORMAT = "int4-v1"
"""Names the folder, so that a release which prepares models differently never reads these."""
EXPORTER = "program.models.export"
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
ALTERNATIVES = (
    "Use a hosted model (--model gemini/gemini-flash-lite-latest), a server of your own (--model ollama/NAME), "
    "or a smaller embedded one (LESSONPROOF_LOCAL_MODEL=HuggingFaceTB/SmolLM2-360M-Instruct). "
    "LESSONPROOF_CACHE moves prepared models to another disk."
)


@dataclass(frozen=True)
class Needs:
    """In bytes. The ratios were measured on the default model."""

    weights: int
    download: int

    @property
    def kept(self) -> float:
        return 0.28 * self.weights

    @property
    def scratch(self) -> float:
        return self.weights + self.kept

    @property
    def memory(self) -> float:
        """A run needs more than the preparation, which reads weights from disk as it goes."""
        return VERIFIERS + 0.67 * self.weights

    def shortage(self, cache: Path) -> str | None:
        memory, disk = total_memory(), free_disk(cache)
        if memory < self.memory:
            return f"{self.memory / GB:.1f} GB of memory, and this machine has {memory / GB:.1f} GB"
        if disk < (needed := self.download + self.scratch):
            return f"{needed / GB:.1f} GB of disk, and {cache} has {disk / GB:.1f} GB free"
        return None


def total_memory() -> int:
    import psutil

    with suppress(OSError, ValueError):
        return min(int(CONTAINER_LIMIT.read_text()), psutil.virtual_memory().total)
    return psutil.virtual_memory().total


def free_disk(folder: Path) -> int:
    return shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free


def size_of(folder: Path, pattern: str = "*") -> int:
    total = 0
    for path in folder.rglob(pattern):
        with suppress(OSError):  # Files come and go while the exporter works.
            total += path.stat().st_size if path.is_file() else 0
    return total


def downloads(model: str) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, "models--" + model.replace("/", "--"), "blobs")


def fragments(model: str) -> set[Path]:
    """Unfinished downloads. The hub client never resumes one."""
    return set(downloads(model).glob("*.incomplete"))


def needs(model: str) -> Needs:
    """Opens a connection only for a hub model that is neither one of ours nor downloaded."""
    if model in WEIGHTS:
        whole = size_of(downloads(model)) - size_of(downloads(model), "*.incomplete")
        return Needs(WEIGHTS[model], max(0, WEIGHTS[model] - whole))
    if folder := cached_folder(model):
        return Needs(size_of(folder, "*.safetensors"), 0)
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    try:
        with disable_progress_bars():
            files = snapshot_download(model, allow_patterns=list(MODEL_FILES), dry_run=True)
    except Exception as error:  # The hub client raises its own errors and those of its transport.
        raise InputError(
            f"The model {model} is not a folder, and the hub did not list it ({type(error).__name__}). "
            "Check LESSONPROOF_LOCAL_MODEL and the network."
        ) from None
    return Needs(sum(file.file_size for file in files), sum(file.file_size for file in files if file.will_download))


def source_of(model: str) -> str:
    folder = Path(model).expanduser()
    return str(folder.resolve()) if folder.is_dir() else model


def target_of(model: str, settings: Settings) -> Path:
    name = re.sub(r"[^\w.-]", "-", Path(model).name)
    return settings.cache / FORMAT / f"{name}-{digest(source_of(model))[:8]}"


def prepared(model: str, settings: Settings) -> Path | None:
    """The folder to load, if there is one: the user's own export, or ours."""
    folders = Path(source_of(model)), target_of(model, settings)
    return next((folder for folder in folders if (folder / "openvino_model.xml").is_file()), None)


def choose(settings: Settings) -> str:
    """The model to embed: the one that is set, or a smaller one where the default does not fit. Opens no connection."""
    if settings.local_model != DEFAULT:
        return settings.local_model
    fitting = (name for name in WEIGHTS if prepared(name, settings) or not needs(name).shortage(settings.cache))
    return next(fitting, DEFAULT)


def prepare(model: str, settings: Settings, emit: Emit, stop: threading.Event) -> Path:
    """The folder appears whole or not at all, so an interrupted preparation is simply run again."""
    if folder := prepared(model, settings):
        return folder
    target = target_of(model, settings)
    scratch = target.with_name(target.name + ".partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with locked(target, emit, stop):
            if folder := prepared(model, settings):
                return folder
            for leftover in (scratch, target):
                shutil.rmtree(leftover, ignore_errors=True)
            try:
                build(model, announce(model, settings, emit), scratch, emit, stop)
                (scratch / "model").rename(target)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise InputError(
            f"The model cannot be prepared in {settings.cache} ({error.strerror}). Set LESSONPROOF_CACHE elsewhere."
        ) from None
    return target


@contextmanager
def locked(target: Path, emit: Emit, stop: threading.Event) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock, told = FileLock(f"{target}.lock"), False
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            if not told:
                emit(Notice(text="Another run is preparing the embedded model. Waiting for it."))
            told = True
            check(stop)
    try:
        yield
    finally:
        lock.release()


def check(stop: threading.Event) -> None:
    if stop.is_set():
        raise Cancelled("The run was stopped.")


def announce(model: str, settings: Settings, emit: Emit) -> Needs:
    need = needs(model)
    if not need.weights:
        raise InputError(f"{model} holds neither an OpenVINO export nor safetensors weights.")
    if shortage := need.shortage(settings.cache):
        raise InputError(f"Preparing {model} needs {shortage}. {ALTERNATIVES}")
    if model != settings.local_model:
        shortage = needs(DEFAULT).shortage(settings.cache)
        emit(Notice(text=f"{DEFAULT} needs {shortage}. Using the smaller {model}, which writes weaker lessons."))
    download = f"a download of {need.download / GB:.1f} GB, " if need.download else ""
    emit(
        Notice(
            text=f"Preparing {model}, once only. This takes a few minutes, {download}{need.memory / GB:.1f} GB of "
            f"memory and {(need.download + need.scratch) / GB:.1f} GB of disk. {need.kept / GB:.1f} GB stays in "
            f"{settings.cache}."
        )
    )
    return need


def build(model: str, need: Needs, scratch: Path, emit: Emit, stop: threading.Event) -> None:
    scratch.mkdir()
    # The exporter's temporary files are as large as the model, and the system's folder for them may be in memory.
    environment = {**os.environ, **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))}

    def stage(name: str, label: str, done: Callable[[], int], total: float) -> None:
        child = Child(EXPORTER, name, source_of(model), scratch, env=environment)
        whole, shown = max(1, round(total / MB)), -1
        try:
            while child.process.poll() is None:
                check(stop)
                if (now := min(done() // MB, whole - 1)) != shown:
                    emit(Progress(label=label, done=(shown := now), total=whole))
                with suppress(subprocess.TimeoutExpired):
                    child.process.wait(0.3)
        finally:
            child.kill()
        if child.process.returncode:
            raise ModelError(f"Preparing {model} failed: {child.last_words()}. Run again to retry. {ALTERNATIVES}")
        emit(Progress(label=label, done=whole, total=whole))

    if need.download:
        before, theirs = size_of(downloads(model)), fragments(model)
        try:
            stage("download", "Downloading the model (MB)", lambda: size_of(downloads(model)) - before, need.download)
        finally:
            for fragment in fragments(model) - theirs:
                fragment.unlink(missing_ok=True)
    stage("convert", "Converting the model (MB)", lambda: size_of(scratch), need.weights)
    stage("compress", "Compressing the model (MB)", lambda: size_of(scratch / "model"), need.kept)

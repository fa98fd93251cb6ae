"""Finds a model's files: a folder of the user's, the download cache, or else the Hugging Face hub."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import signatures  # noqa: F401  (keeps the hub client from calling home)
from signatures.errors import InputError, ModelError

# Hub repositories often hold the same weights in several formats; one is enough.
MODEL_FILES = ("*.json", "*.txt", "*.model", "*.jinja", "*.safetensors")


def cached_folder(name: str, allow_patterns: Sequence[str] = MODEL_FILES) -> Path | None:
    """The model's folder if all of it is on this machine. Opens no connection."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HFValidationError

    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder
    try:
        with suppress(FileNotFoundError):
            return Path(snapshot_download(name, allow_patterns=list(allow_patterns), local_files_only=True))
    except HFValidationError:
        raise InputError(f"The model {name} is neither a folder nor a hub id such as owner/name.") from None
    return None


def model_folder(name: str, allow_patterns: Sequence[str] = MODEL_FILES) -> Path:
    """The model's folder, downloaded first if need be."""
    import httpx
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import RepositoryNotFoundError

    if folder := cached_folder(name, allow_patterns):
        return folder
    try:
        return Path(snapshot_download(name, allow_patterns=list(allow_patterns)))
    except RepositoryNotFoundError:
        raise InputError(f"The model {name} is neither a folder nor a hub model that you may download.") from None
    except (OSError, httpx.HTTPError) as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise ModelError(
            f"The model {name} is not on this machine and could not be downloaded ({cause}). "
            "Run once with a network connection, or set the model to a folder that holds it."
        ) from None

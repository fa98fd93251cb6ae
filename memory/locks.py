"""Locks between processes. The system frees them when their holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from signatures.errors import InputError


class Busy(InputError):
    """Another process is doing this work."""


@contextmanager
def hold(path: Path, wait: float, busy: str) -> Iterator[None]:
    """Raises `Busy` with the message `busy` if the lock is not free within `wait` seconds."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise Busy(busy) from None
    except OSError as error:
        raise InputError(f"Cannot write to {path.parent}: {error.strerror}.") from None
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()
        lock.release()

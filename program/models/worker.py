"""The embedded model's process: orders come in on stdin, and replies go out on stdout."""

import ctypes
import mmap
import os
import pickle
import sys
import threading
from pathlib import Path
from queue import SimpleQueue

import psutil

import signatures.quiet  # noqa: F401
from program.models.batch import Batch
from program.models.messages import Cancel, Order


def listen(inbox: SimpleQueue[list[Order | Cancel]]) -> None:
    # Not sys.stdin, whose lock would stall the interpreter's exit after a failure.
    with os.fdopen(os.dup(0), "rb") as orders:
        try:
            while True:
                inbox.put(pickle.load(orders))
        finally:
            os._exit(0)


def release(weights: Path) -> None:
    """OpenVINO now works from its repacked copy, so the mapped file need not stay in memory."""
    if sys.platform == "linux":
        for mapping in psutil.Process().memory_maps(grouped=False):
            if Path(mapping.path) == weights.resolve():
                start, end = (int(edge, 16) for edge in mapping.addr.split("-"))
                ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)


def serve(folder: Path, size: int, context: int) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Native libraries print to stdout.
    inbox: SimpleQueue[list[Order | Cancel]] = SimpleQueue()
    threading.Thread(target=listen, args=(inbox,), daemon=True).start()
    batch = Batch(folder, size, context)
    # The first inference repacks the weights, which takes seconds. It is done while the run gathers its sources.
    batch.take(Order(-1, [("system", ""), ("user", "Hello")], max_tokens=2, pattern="[a-z]+"))
    while batch.busy:
        batch.step()
    release(folder / "openvino_model.bin")
    while True:
        while not (batch.busy and inbox.empty()):
            for message in inbox.get():
                batch.take(message)
        for reply in batch.step():
            pickle.dump(reply, replies)
        replies.flush()


def main(folder: str, size: str, context: str) -> None:
    try:
        serve(Path(folder), int(size), int(context))
    except Exception as error:
        # Leaves at once, so that the cause is the last line of the log and not the pipeline's complaints at exit.
        print(str(error).strip() or repr(error), file=sys.stderr, flush=True)
        os._exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])

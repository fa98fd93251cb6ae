"""Times each command and endpoint as a user meets it, on a small input and on one ten times as large.

    python -m tests.benchmarks.commands

Each command is a new process, so loading is included. The language model is the tests' stand-in on loopback, which
answers at once: these are our own costs, and speed.py times the model. The embedder and the verifier are real.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from memory.runs import Runs, new_run_id
from program.settings import load_settings
from program.studio import Studio
from tests import teacher
from tests.benchmarks.fitting import DATA, rows
from tests.serving import ending, serve
from tests.standins import StandIn

CLI = Path(__file__).parents[2] / "cli.py"
SIZES = (1, 10)
PAST_RUNS = SUBSCRIPTIONS = 10


class Timer:
    def __init__(self):
        self.seconds = defaultdict(list)

    def __call__(self, name, work):
        began = time.monotonic()
        result = work()
        self.seconds[name].append(time.monotonic() - began)
        return result

    def command(self, name, *args, typed=""):
        line = [sys.executable, CLI, *name.split(), *map(str, args)]
        done = self(name, lambda: subprocess.run(line, input=typed, capture_output=True, text=True))
        if done.returncode > 1:
            raise SystemExit(f"{name} failed: {done.stderr}")

    def request(self, client, method, name, id="", **body):
        return self(
            f"{method} {name}", lambda: client.request(method, name.replace("ID", id), **body)
        ).raise_for_status()


def write_inputs(size):
    """A source of about 500 words, a lesson of as many, a folder of documents and a batch, each times `size`."""
    documents = [path.read_text(encoding="utf-8") for path in sorted((DATA / "sources").glob("*.md"))]
    sound = [row for row in rows(DATA / "lessons.jsonl") if not row["must_fail"]]
    others = " ".join(documents).split(" ")[: 500 * (size - 1)]
    Path("source.md").write_text(f"{teacher.SOURCE}\n{' '.join(others)}", encoding="utf-8")
    Path("lesson.md").write_text("\n\n".join(row["lesson"] for row in sound[:size]), encoding="utf-8")
    batch = [{"id": row["id"], "topic": row["topic"], "lesson": row["lesson"]} for row in sound[: 2 * size]]
    Path("batch.jsonl").write_text("\n".join(map(json.dumps, batch)), encoding="utf-8")
    Path("library").mkdir()
    for n, text in enumerate(documents[: 2 * size]):
        Path("library", f"{n}.md").write_text(text, encoding="utf-8")


def time_commands(timer, size):
    asked = "--topic", teacher.TOPIC, "--source", "source.md", "--no-web"
    timer.command("run", *asked, "--out", "out")
    runs = Runs(Path(os.environ["LESSONPROOF_HOME"]))
    for _ in range(PAST_RUNS * size - 1):
        runs.save(runs.get("last").model_copy(update={"run_id": new_run_id()}))
    for name in ("--help", "history", "memory", "optimize list"):
        timer.command(name)
    timer.command("show", "last")
    timer.command("quiz", "out", typed="a\n" * 20)
    timer.command("export", "out")
    timer.command("check --model local", "lesson.md")
    timer.command("check --model local --source", "source.md", "lesson.md")
    timer.command("check --model local --json --batch", "batch.jsonl")
    timer.command("knowledge add", "library")
    timer.command("knowledge list")
    timer.command("knowledge remove", "library")
    timer.command("schedule add", *asked, "--out", "out", "--file", "lessons.toml")
    head, mark, entry = Path("lessons.toml").read_text(encoding="utf-8").partition("[[lesson]]")
    copies = [f"copy{n}" for n in range(SUBSCRIPTIONS * size)]
    for copy in copies:
        subprocess.run(["cp", "-r", "out", copy], check=True)
    Path("lessons.toml").write_text(head + "".join(mark + entry.replace('"out"', f'"{copy}"') for copy in copies))
    for name in ("schedule list", "schedule run --check", "schedule run"):
        timer.command(name, "--file", "lessons.toml")


def time_endpoints(timer):
    """On a service that has loaded its encoders, but has seen none of this text."""
    studio = Studio(load_settings())
    studio.embedder.encode(["Good morning."])
    studio.prover.entail([("It is morning.", "It is night.")])
    with serve(studio) as client:
        upload = timer.request(
            client, "POST", "/sources", files={"file": ("source.md", Path("source.md").read_bytes())}
        )
        sources = [upload.json()["id"]]
        asked = {"topic": teacher.TOPIC, "sources": sources}
        id = timer.request(client, "POST", "/generate", json=asked).json()["run_id"]
        timer.request(client, "POST", "/check", json={"lesson": Path("lesson.md").read_text("utf-8"), "only": ["C3"]})
        files = (f"/runs/ID/files/{name}" for name in ("lesson.html", "handout.docx"))
        for name in ("/health", "/", "/runs", "/runs/ID", "/runs/ID/events", "/lessons/ID", *files):
            timer.request(client, "GET", name, id)
        timer.request(client, "POST", "/runs/ID/approve", id)
        ending(client, timer.request(client, "POST", "/runs/ID/revise", id, json={"note": "Shorter."}).json()["run_id"])
        started = timer.request(client, "POST", "/runs", json=asked).json()["run_id"]
        timer.request(client, "POST", "/runs/ID/cancel", started)
        ending(client, started)
        ending(client, timer.request(client, "POST", "/runs/ID/resume", started).json()["run_id"])


def main():
    timer = Timer()
    with StandIn(teacher.answer) as server:
        os.environ |= {"LESSONPROOF_MODEL": "vllm/stand-in", "LESSONPROOF_API_BASE": server.url("openai")}
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                os.environ["LESSONPROOF_HOME"] = f"{folder}/home"
                write_inputs(size)
                time_commands(timer, size)
                time_endpoints(timer)
                os.chdir(CLI.parent)
    for name, seconds in timer.seconds.items():
        print(f"{name:42}", *(f"{value:7.2f}" for value in seconds))


if __name__ == "__main__":
    main()

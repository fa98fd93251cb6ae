import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from click.testing import CliRunner

from cli import cli
from memory.failures import MAX_COUNT, Failures
from memory.runs import Runs
from signatures.checks import Check, Finding
from signatures.errors import InputError
from signatures.patterns import Pattern
from signatures.runs import Record, Request, Status


def record(run_id, status=Status.NO_SOURCES, topic="Tides"):
    return Record(run_id=run_id, status=status, topic=topic, request=Request(topic=topic))


def failure(*patterns):
    findings = [Finding(quote="private words", reason="private", fix="private", pattern=p) for p in patterns]
    return [Check.of("C1", findings)]


def test_a_run_is_found_by_the_start_of_its_id(home):
    runs = Runs(home)
    for run_id in ("ab12", "ab34"):
        runs.save(record(run_id))
    assert runs.get("ab1").run_id == "ab12"
    assert runs.get("last").run_id == "ab34"
    for name, reason in (("ab", "Several"), ("%", "no run"), ("", "no run")):
        with pytest.raises(InputError, match=reason):
            runs.get(name)


def test_a_run_is_running_only_while_its_process_holds_it(home):
    runs = Runs(home)
    with runs.claim("a1"):
        runs.save(record("a1", Status.RUNNING))
        assert runs.get("a1").status is Status.RUNNING
    assert runs.get("a1").status is Status.INTERRUPTED


def test_newer_and_damaged_stores_are_refused(home):
    runs = Runs(home)
    runs.save(record("a1").model_copy(update={"format": 2}))
    with pytest.raises(InputError, match="newer"):
        runs.get("a1")
    with closing(sqlite3.connect(runs.database.path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="newer"):
        runs.save(record("a2"))
    runs = Runs(home.parent)
    runs.database.path.write_text("not a database " * 100)
    with pytest.raises(InputError, match="damaged"):
        runs.list()


def test_many_writers_can_start_on_an_empty_home(home):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: Runs(home).save(record(f"r{number}")), range(16)))
    assert len(Runs(home).list()) == 16


def test_memory_counts_runs_and_holds_no_text(home):
    failures = Failures(home)
    failures.learn(failure(*list(Pattern)[:7]))
    failures.learn(failure(Pattern.IDIOM, Pattern.IDIOM))
    failures.learn(failure(Pattern.IDIOM))
    assert failures.counts()[Pattern.IDIOM] == 2
    assert failures.pitfalls()[0] == Pattern.IDIOM.advice and len(failures.pitfalls()) == 5
    assert not any(b"private" in path.read_bytes() for path in home.iterdir())


def test_memory_learns_from_wordings_that_were_turned_down_repeatedly(home):
    failures = Failures(home)
    failures.learn([], [Pattern.COPIED] * 3 + [Pattern.IDIOM])
    assert failures.counts() == {Pattern.COPIED: 1}


def test_memory_is_bounded_and_old_habits_fade(home):
    failures = Failures(home)
    failures.learn(failure(Pattern.NEGATION))
    failures.database.write("INSERT INTO failures VALUES ('idiom', ?)", MAX_COUNT)
    failures.learn(failure(Pattern.IDIOM))
    assert failures.counts() == {Pattern.IDIOM: MAX_COUNT // 2}


def test_the_memory_command_shows_and_clears(home):
    Failures(home).learn(failure(Pattern.CHANGED_NUMBER))
    assert "changed_number" in CliRunner().invoke(cli, ["memory"]).stdout
    assert CliRunner().invoke(cli, ["memory", "clear"]).exit_code == 0
    assert Failures(home).counts() == {}


@pytest.mark.parametrize("command", [["history"], ["show", "--log"]])
def test_stored_text_is_never_markup_or_an_escape(home, command):
    Runs(home).save(record("a1", topic="[/bold] [red]x :smile: \x1b]0;title\x07"))
    result = CliRunner().invoke(cli, command, color=True)
    assert "[/bold] [red]x :smile:" in result.stdout
    assert "\x1b" not in result.stdout and "\x07" not in result.stdout

import queue
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from delivery.schedule.service import Service
from memory.passes import Outcome, Passes, next_due
from memory.subscriptions import Subscription, Subscriptions
from signatures.errors import InputError
from signatures.events import ignore
from tests.bench import TOPIC

ENTRY = '[[lesson]]\ntopic = "Tides"\nout = "tides"\n'


def times(cron, start, count, zone="UTC"):
    subscription, moment = Subscription(topic="T", out="o", cron=cron, timezone=zone), datetime.fromisoformat(start)
    return [f"{(moment := subscription.next_after(moment)):%a %d %H:%M}" for _ in range(count)]


@pytest.mark.parametrize(
    ("cron", "expected"),
    [
        ("0 9 * * 1-5", ["Fri 02 09:00", "Mon 05 09:00"]),
        ("0 9 * * 0", ["Sun 04 09:00"]),
        ("0 9 * * 7", ["Sun 04 09:00"]),
        ("0 9 3 * mon", ["Sat 03 09:00", "Mon 05 09:00"]),
        ("@daily", ["Sat 03 00:00"]),
    ],
)
def test_cron_has_its_standard_meaning(cron, expected):
    assert times(cron, "2026-01-02T00:00Z", len(expected)) == expected


def test_clock_changes_neither_double_nor_drop_a_run():
    zone = "America/New_York"
    assert times("30 1 * * *", "2026-11-01T00:00Z", 2, zone) == ["Sun 01 05:30", "Mon 02 06:30"]
    assert times("30 1 * * *", "2026-11-01T06:10Z", 1, zone) == ["Mon 02 06:30"]  # restarted in the repeated hour
    assert times("30 2 * * *", "2026-03-08T00:00Z", 2, zone) == ["Sun 08 07:00", "Mon 09 06:30"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (ENTRY + 'cron = "0 0 30 2 *"', "lesson 1 cron"),
        (ENTRY + 'cron = "* * * * * *"', "number of fields"),
        (ENTRY + 'timezone = "Mars/Base"', "not a time zone"),
        (ENTRY + 'source = "a.md"', "source: unknown key"),
        (ENTRY * 2, "share the folder"),
        ("format = 2", "newer"),
        ("[[lesson]", "line 1"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(text, reason):
    Path("l.toml").write_text(text)
    with pytest.raises(InputError, match=reason):
        Subscriptions(Path("l.toml")).read()


def test_changing_the_file_keeps_comments():
    Path("l.toml").write_bytes(f"\ufeff# Ours\n{ENTRY}quiz = false # too hard\n".replace("\n", "\r\n").encode())
    file = Subscriptions(Path("l.toml"))
    file.add(Subscription(topic='Say "hi" \\ 水', out="hi"))
    assert [s.topic for s in file.read()] == ["Tides", 'Say "hi" \\ 水']
    file.remove(file.read()[1])
    assert [s.quiz for s in file.read()] == [False] and "# too hard" in file.path.read_text()


@pytest.mark.parametrize("text", ["", ENTRY, "lesson = []", 'lesson = [{topic = "Tides", out = "tides"}]\nformat = 1'])
def test_a_file_can_be_emptied_and_filled_again(text):
    Path("l.toml").write_text(text)
    file = Subscriptions(Path("l.toml"))
    before = len(file.read())
    file.add(Subscription(topic="Moon", out="moon"))
    assert len(file.read()) == before + 1
    for subscription in file.read():
        file.remove(subscription)
    file.add(Subscription(topic="Sun", out="sun"))
    assert [s.topic for s in file.read()] == ["Sun"]


@contextmanager
def serving(bench, file, emit=ignore):
    outcomes = queue.Queue()
    service = Service(bench.studio, file, emit, outcomes.put)
    thread = threading.Thread(target=service.serve)
    thread.start()
    try:
        yield outcomes
    finally:
        service.stop.set()
        thread.join()


def subscribe(bench, file, out, last_pass, **fields):
    subscription = Subscription(
        topic=TOPIC, sources=[str(bench.source)], web=False, out=str(Path(out).absolute()), **fields
    )
    Passes(bench.studio.settings.home).save(Outcome(topic=TOPIC, out=subscription.out, at=last_pass))
    file.add(subscription)


def test_the_real_scheduler_fires_on_time_and_sees_new_subscriptions(bench, monkeypatch):
    # Cron's finest step is a minute, which is too long for a test.
    monkeypatch.setattr(Subscription, "next_after", lambda self, moment: moment + timedelta(seconds=0.3))
    monkeypatch.setattr("delivery.schedule.service.WATCH_SECONDS", 0.05)
    file, notices = Subscriptions(Path("l.toml")), queue.Queue()
    subscribe(bench, file, "first", datetime.now(UTC))
    with serving(bench, file, notices.put) as outcomes:
        assert [outcomes.get(timeout=60).action for _ in range(2)] == ["regenerated", "unchanged"]
        good = file.path.read_text()
        file.path.write_text("broken")
        while "stay in force" not in getattr(notices.get(timeout=60), "text", ""):
            pass
        file.path.write_text(good.replace('first"', 'second"'))
        while not outcomes.get(timeout=60).out.endswith("second"):
            pass
    assert Path("second/lesson.md").exists()


def test_missed_times_make_one_pass_at_the_next_start(bench):
    file, now = Subscriptions(Path("l.toml")), datetime.now(UTC)
    cron = f"0 {(now.hour + 12) % 24} * * *"
    subscribe(bench, file, "on-time", now, cron=cron)
    subscribe(bench, file, "missed", now - timedelta(days=9), cron=cron)
    with serving(bench, file) as outcomes:
        assert outcomes.get(timeout=60).out.endswith("missed")
    assert outcomes.empty() and not Path("on-time").exists()
    last = Passes(bench.studio.settings.home).latest()[str(Path("missed").absolute())]
    assert next_due(file.read()[1], last) > now + timedelta(hours=10)

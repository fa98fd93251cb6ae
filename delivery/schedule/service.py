"""The long-running service: one APScheduler job for each subscription, and one that watches lessons.toml."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

from delivery.schedule.passes import refresh
from memory.locks import hold
from memory.passes import Outcome, next_due
from memory.subscriptions import Subscription, Subscriptions
from program.studio import Studio
from signatures.errors import Cancelled, InputError
from signatures.events import Emit, Notice
from signatures.sources import digest

WATCH_SECONDS = 2.0


class Cron(BaseTrigger):
    """APScheduler's own cron trigger counts Monday as 0, and fires twice when clocks go back."""

    def __init__(self, subscription: Subscription) -> None:
        self.subscription = subscription

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        # From now, not from the last firing: however many times were missed, they make one run.
        return self.subscription.next_after(max(previous_fire_time or now, now))


class Service:
    def __init__(self, studio: Studio, file: Subscriptions, emit: Emit, report: Callable[[Outcome], None]) -> None:
        self.studio, self.file, self.emit, self.report = studio, file, emit, report
        self.stop = threading.Event()
        self.jobs: dict[str, Subscription] = {}
        self.waiting: set[str] = set()
        self.problem = ""
        # Passes take turns, since they share the models. One that waited, or slept through its time, still runs.
        self.passes = ThreadPoolExecutor(1)
        self.scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})

    def serve(self) -> None:
        """Until `stop` is set."""
        lock = self.studio.settings.home / "locks" / f"service-{digest(str(self.file.path))}.lock"
        with hold(lock, 0, f"Another `schedule start` is already serving {self.file.path}."):
            self.load()
            self.scheduler.add_job(self.watch, "interval", seconds=WATCH_SECONDS)
            self.scheduler.start()
            try:
                while not self.stop.wait(1):
                    pass  # in slices, so that Ctrl-C is heard on Windows too
            finally:
                self.stop.set()
                self.scheduler.pause()
                self.scheduler.shutdown(wait=False)
                self.passes.shutdown(cancel_futures=True)

    def watch(self) -> None:
        try:
            self.load()
            self.problem = ""
        except InputError as error:
            if self.problem != str(error):
                self.problem = str(error)
                self.emit(Notice(text=f"{error} The earlier subscriptions stay in force until it is fixed."))

    def load(self) -> None:
        wanted = {subscription.out: subscription for subscription in self.file.read()}
        for folder in self.jobs.keys() - wanted.keys():
            self.scheduler.remove_job(folder)
            self.emit(Notice(text=f"Unsubscribed: {self.jobs.pop(folder).topic}"))
        changed = [subscription for folder, subscription in wanted.items() if self.jobs.get(folder) != subscription]
        latest = self.studio.passes.latest() if changed else {}
        for subscription in changed:
            self.jobs[subscription.out] = subscription
            due = next_due(subscription, latest.get(subscription.out))
            self.scheduler.add_job(
                self.fire,
                Cron(subscription),
                args=[subscription.out],
                id=subscription.out,
                next_run_time=due,
                replace_existing=True,
            )
            self.emit(Notice(text=f"Next pass at {subscription.local(due)}: {subscription.topic}"))

    def fire(self, folder: str) -> None:
        if folder not in self.waiting and not self.stop.is_set():
            self.waiting.add(folder)
            self.passes.submit(self.work, folder)

    def work(self, folder: str) -> None:
        try:
            with suppress(Cancelled):
                if subscription := self.jobs.get(folder):
                    self.report(refresh(self.studio, subscription, self.emit, self.stop))
        finally:
            self.waiting.discard(folder)

"""`schedule`: keeps lessons current as their sources change."""

import json
import os
import signal
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from delivery.files import OUTPUT, check_writable, default_folder
from delivery.terminal import inert, print_table, progress, say
from memory.formats import load
from memory.passes import Outcome, Passes, next_due
from memory.paths import is_path, relative
from memory.subscriptions import DAILY, FILE_NAME, Subscription, Subscriptions
from program.settings import Settings, load_settings
from program.studio import Studio
from program.topics import clean_request, same_topic, slug
from signatures.errors import InputError
from signatures.events import Draft, Emit
from signatures.lesson import DEFAULT_AUDIENCE
from signatures.runs import Request

file_option = click.option(
    "--file", type=click.Path(path_type=Path), help=f"The subscriptions.  [default: {FILE_NAME} in the home folder]"
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


@click.group("schedule")
def command() -> None:
    """Keep lessons current as their sources change.

    \b
    Example:
      lessonproof schedule add --topic "HTTP redirects" --source redirects.md
      lessonproof schedule run
    """


@command.command()
@click.option("--topic", required=True, help="What the lesson is about.")
@click.option("--source", "sources", multiple=True, metavar="PATH|URL", help="A file, folder or page to teach from.")
@click.option("--audience", default=DEFAULT_AUDIENCE, help="Who will read it.")
@click.option("--must-cover", multiple=True, help="A point that the lesson has to cover.")
@click.option("--model", help="`local` or `provider/model`.")
@click.option("--out", metavar="DIR", help="Where the files go.  [default: output/<topic>]")
@click.option("--no-web", is_flag=True, help="Never search the web.")
@click.option("--no-quiz", is_flag=True, help="Write no quiz.")
@click.option("--cron", default=DAILY, show_default=True, help="When, as in a crontab.")
@click.option("--timezone", help="Such as Europe/Berlin.  [default: this machine's]")
@file_option
def add(no_web: bool, no_quiz: bool, cron: str, timezone: str | None, file: Path | None, **asked: Any) -> None:
    """Subscribe a topic, or change the subscription that has the same folder."""
    from tzlocal import get_localzone_name

    settings = load_settings()
    subscriptions = Subscriptions(file or settings.home / FILE_NAME)
    request = clean_request(Request(web=not no_web, quiz=not no_quiz, **asked))
    owners = {subscription.out: subscription.topic for subscription in subscriptions.read()}
    out = request.out or os.path.abspath(default_folder(request.topic))
    if not same_topic(owners.get(out, request.topic), request.topic):
        if request.out:
            raise InputError(f"{out} is the folder of the subscription “{owners[out]}”. Choose another with --out.")
        out = os.path.abspath(OUTPUT / slug(request.topic, distinct=True))
    check_writable(Path(out))

    def stored(path: str) -> str:
        # A named file travels with its project. The home folder's own does not.
        near = is_path(path) and (file or Path(path).is_relative_to(settings.home))
        return relative(path, subscriptions.path.parent) if near else path

    when = {"cron": cron, "timezone": timezone or get_localzone_name() or "UTC"}
    places = {"out": stored(out), "sources": list(map(stored, request.sources))}
    subscription = load(Subscription, request.model_dump() | places | when, "Cannot subscribe")
    added = Outcome(topic=request.topic, out=out)
    if out not in owners:
        Passes(settings.home).save(added)
    subscriptions.add(subscription)
    click.echo(inert(f"{'Changed' if out in owners else 'Subscribed'} “{request.topic}” in {subscriptions.path}"))
    due = subscription.local(subscription.next_after(added.at))
    say(f"It goes to {out}. `schedule run` writes it now; `schedule start` would at {due}.")


@command.command("list")
@file_option
@json_option
def list_(file: Path | None, as_json: bool) -> None:
    """Show each subscription, what its last pass did, and when the next is due."""
    settings = load_settings()
    subscriptions, latest = _open(settings, file).read(), Passes(settings.home).latest()
    rows, errors = [], []
    for subscription in subscriptions:
        last = latest.get(subscription.out)
        due, last = next_due(subscription, last), last if last and last.action else None
        if as_json:
            state = {"next": due.isoformat(), "last": last and last.model_dump(mode="json")}
            click.echo(json.dumps(subscription.model_dump() | state))
        when = f"{subscription.cron} {subscription.timezone}"
        did = f"{last.action} {subscription.local(last.at)}" if last else "none yet"
        rows.append([subscription.topic, when, did, subscription.local(due), subscription.out])
        errors += [f"{subscription.topic}: {last.error}"] if last and last.error else []
    if not subscriptions:
        say("No subscriptions yet. Add one with `lessonproof schedule add --topic ...`.")
    elif not as_json:
        print_table(["TOPIC", "WHEN", "LAST PASS", "NEXT", "FOLDER"], rows)
        for error in errors:
            click.echo(inert(error))


@command.command()
@click.argument("name", required=False, metavar="TOPIC|FOLDER")
@click.option("--topic", help="The same as the argument.")
@file_option
def remove(name: str | None, topic: str | None, file: Path | None) -> None:
    """Unsubscribe. The lesson's files stay."""
    if not (name := name or topic):
        raise click.UsageError("Name the topic or the folder of the subscription.")
    settings = load_settings()
    subscriptions = _open(settings, file)
    found = [s for s in subscriptions.read() if same_topic(s.topic, name) or s.out == os.path.abspath(name)]
    if not found:
        raise InputError(f"Nothing is subscribed as “{name}”. `lessonproof schedule list` shows what is.")
    if len(found) > 1:
        raise InputError(f"“{name}” is subscribed more than once. Name a folder: {', '.join(s.out for s in found)}")
    subscriptions.remove(found[0])
    Passes(settings.home).forget(found[0].out)
    click.echo(inert(f"Unsubscribed “{found[0].topic}”. Its files stay in {found[0].out}"))


@command.command()
@click.option("--check", "only_check", is_flag=True, help="Load no model, write nothing, exit 1 if a lesson is stale.")
@click.option("--always", is_flag=True, help="Write every lesson afresh, even if nothing changed.")
@file_option
@json_option
def run(only_check: bool, always: bool, file: Path | None, as_json: bool) -> None:
    """Make one pass over all subscriptions now."""
    if only_check and always:
        raise click.UsageError("--check writes nothing, so it cannot go with --always.")
    from delivery.schedule.passes import check, refresh

    studio, status = Studio(load_settings()), 0
    subscriptions = _open(studio.settings, file).read()
    if not subscriptions:
        say("No subscriptions yet. Add one with `lessonproof schedule add --topic ...`.")
    for subscription in subscriptions:
        outcome = check(studio, subscription) if only_check else refresh(studio, subscription, _log(), always=always)
        _report(outcome, as_json)
        status = max(status, outcome.exit_status)
    sys.exit(status)


@command.command()
@file_option
@json_option
def start(file: Path | None, as_json: bool) -> None:
    """Run each subscription at its time, until stopped. Changes to the file need no restart."""
    from delivery.schedule.service import Service

    studio = Studio(load_settings())
    service = Service(studio, _open(studio.settings, file), _log(), lambda outcome: _report(outcome, as_json, True))
    signal.signal(signal.SIGTERM, lambda *_: service.stop.set())
    say(f"Watching {service.file.path}. Stop with Ctrl-C.")
    service.serve()


def _open(settings: Settings, file: Path | None) -> Subscriptions:
    if file and not file.exists():
        raise InputError(f"There is no file {file}. `schedule add --file` makes one.")
    return Subscriptions(file or settings.home / FILE_NAME)


def _log() -> Emit:
    """Progress without the draft text, which does not belong in a service's log."""
    show = progress()
    return lambda event: None if isinstance(event, Draft) else show(event)


def _report(outcome: Outcome, as_json: bool, dated: bool = False) -> None:
    if as_json:
        click.echo(outcome.model_dump_json())
        return
    when = f"{datetime.now():%Y-%m-%d %H:%M} " if dated else ""
    why = f" ({'; '.join(outcome.reasons)})" if outcome.reasons else ""
    details = [*outcome.changes, *filter(None, [outcome.error])]
    click.echo(inert("\n  ".join([f"{when}{outcome.action}: {outcome.topic}{why}", *details])))

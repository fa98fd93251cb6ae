"""The rejection log as a boxed report for the terminal."""

from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from delivery.terminal import cost, inert
from program.verdict import all_checks, passed
from signatures.checks import Check, Finding
from signatures.runs import Attempt, Record, Status, Usage

_COLOURS = {"PASS": "green", "FAIL": "red", "NOT_RUN": "yellow"}
_SHOWN = 4


def text(words: str, style: str = "") -> Text:
    """rich reads a plain `str` as markup, so every string goes through here."""
    return Text(inert(words), style=style, overflow="fold")


def spent(usage: Usage) -> str:
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    return f"{usage.requests:,} requests, {tokens}, cost {cost(usage)}, {usage.seconds:.0f} s"


def print_report(record: Record, full: bool = False, stderr: bool = False) -> None:
    """Unless `full`, long lists of findings and changes are shortened."""
    console, limit = Console(stderr=stderr), None if full else _SHOWN
    for attempt in record.attempts:
        console.print(_attempt(f"Attempt {attempt.number}", attempt, limit))
    if cut := record.after_cut:
        console.print(_attempt(f"Attempt {cut.number} with its unproved statements cut", cut, limit))
    console.print(_summary(record))


def checks_table(checks: list[Check], limit: int | None = None) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True)
    table.add_column()
    for check in checks:
        table.add_row(text(check.status, f"bold {_COLOURS[check.status]}"), text(f"{check.id} {check.name}", "bold"))
        if check.note:
            table.add_row("", text(check.note, "dim"))
        for finding in check.findings[:limit]:
            table.add_row("", _finding(finding))
        if more := len(check.findings) - len(check.findings[:limit]):
            table.add_row("", text(f"… and {more} more", "dim"))
    return table


def _finding(finding: Finding) -> Table:
    rows = {
        f"line {finding.line}" if finding.line else "words": finding.quote and f"“{finding.quote}”",
        "why": finding.reason,
        "source": finding.evidence,
        "fix": finding.fix,
    }
    return _labelled(rows)


def _labelled(rows: dict[str, str]) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(min_width=8, no_wrap=True)
    table.add_column()
    for label, words in rows.items():
        if words:
            table.add_row(text(label, "dim"), text(words))
    return table


def _attempt(title: str, attempt: Attempt, limit: int | None) -> Panel:
    parts: list[RenderableType] = [text(change, "cyan") for change in attempt.changes[:limit]]
    if more := len(attempt.changes) - len(parts):
        parts.append(text(f"… and {more} more changes", "dim"))
    if not attempt.judged:
        return Panel(
            Group(*parts, text("Written but not judged, so never shipped.")), title=text(title), title_align="left"
        )
    return Panel(
        Group(*parts, checks_table(all_checks(attempt), limit)),
        title=text(f"{title}: {'accepted' if passed(attempt) else 'rejected'}", "bold"),
        title_align="left",
        subtitle=text(f"written in {attempt.write_seconds:.0f} s, judged in {attempt.judge_seconds:.0f} s"),
        subtitle_align="right",
        border_style="green" if passed(attempt) else "red",
    )


def _summary(record: Record) -> Panel:
    proved = sum(statement.proved for statement in record.statements)
    rows = {
        "topic": record.topic,
        "run": f"{record.run_id} (rubric {record.rubric}, program {record.program})",
        "models": ", ".join(dict.fromkeys(record.models.values())),
        "lesson": f"attempt {record.best_attempt}, {proved} statements proved" if record.lesson else "",
        "quiz": f"{len(record.quiz)} questions" if record.lesson and record.request.quiz else "",
        "issues": "\n".join(record.known_issues),
        "used": spent(record.usage),
        "folder": record.out or "",
    }
    colour = "green" if record.status is Status.SHIPPED else "yellow" if record.lesson else "red"
    return Panel(_labelled(rows), title=text(record.status, "bold"), title_align="left", border_style=colour)

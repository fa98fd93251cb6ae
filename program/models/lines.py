"""The plain-text layout that small models read and write: one `Label: value` line for each field."""

import json
import re
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from signatures.tasks import Result

LINE = r"[^\n ][^\n]*"
SCALARS = {int: "-?[0-9]{1,12}", float: r"-?[0-9]{1,12}(\.[0-9]{1,12})?", bool: "(true|false)"}
BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")


def label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def show(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{label(name)}: {show(item)}" for name, item in value.items() if present(item))
    if isinstance(value, list):
        return ", ".join(map(show, value))
    return value if isinstance(value, str) else json.dumps(value)


def present(value: Any) -> bool:
    return value not in (None, "", [], {})


def write_lines(values: dict[str, Any]) -> str:
    return "\n".join(
        f"{label(name)}:" + "".join(f"\n- {show(item)}" for item in value)
        if isinstance(value, list)
        else f"{label(name)}: {show(value)}"
        for name, value in values.items()
    )


def literal(text: str) -> str:
    """Escapes less than `re.escape`, because the grammar compiler warns about needless escapes."""
    return re.sub(r"([\\^$.|?*+()\[\]{}])", r"\\\1", text).replace("\n", r"\n")


def choices_of(annotation: Any) -> dict[str, Any]:
    return {show(choice): choice for choice in get_args(annotation)} if get_origin(annotation) is Literal else {}


def value_pattern(annotation: Any) -> str:
    if choices := choices_of(annotation):
        return f"({'|'.join(map(literal, choices))})"
    return SCALARS.get(annotation, LINE)


def is_list(field: FieldInfo) -> bool:
    return get_origin(field.annotation) is list


def field_pattern(field: FieldInfo) -> str:
    """What follows the colon of a field's label."""
    if not is_list(field):
        return " " + value_pattern(field.annotation)
    least = next((rule.min_length for rule in field.metadata if hasattr(rule, "min_length")), int(field.is_required()))
    most = next((rule.max_length for rule in field.metadata if hasattr(rule, "max_length")), "")
    return rf"(\n- {value_pattern(get_args(field.annotation)[0])}){{{least},{most}}}"


def read_value(annotation: Any, text: str) -> Any:
    """A choice is recognised whatever its case, and with punctuation or an explanation after it."""
    for shown, choice in sorted(choices_of(annotation).items(), key=lambda pair: -len(pair[0])):
        if re.match(rf"\W*{re.escape(shown)}(?!\w)", text, re.IGNORECASE):
            return choice
    return text.strip()


class Layout:
    """How one kind of result is written. A lone field that is not a list needs no label."""

    def __init__(self, result: type[Result]) -> None:
        self.fields = {name: field for name, field in result.model_fields.items() if name not in Result.model_fields}
        self.first = next(iter(self.fields))
        self.annotation = self.fields[self.first].annotation
        self.bare = len(self.fields) == 1 and not is_list(self.fields[self.first])
        self.choices = list(choices_of(self.annotation)) if self.bare else []

    def guide(self) -> str:
        if self.bare:
            return f"Answer with one of: {', '.join(self.choices)}." if self.choices else ""
        hints: dict[str, Any] = {}
        for name, field in self.fields.items():
            hint = " or ".join(choices_of(field.annotation)) or f"<{field.description or label(name).lower()}>"
            hints[name] = [hint] if is_list(field) else hint
        return "Reply in this form:\n" + write_lines(hints)

    def write(self, result: dict[str, Any]) -> str:
        if self.bare:
            return show(result[self.first])
        return write_lines({name: result[name] for name in self.fields if name in result})

    def constrain(self, start: str, form: str) -> tuple[str, str]:
        """The words to prefill, and a pattern for the rest. `start` and `form` apply to the first field."""
        # A token carries the space before it, so the model must write that space itself.
        prefill = start.rstrip(" ")
        gap = start[len(prefill) :]
        if self.bare:
            if not form and (self.choices or self.annotation in SCALARS):
                gap, form = " " * bool(prefill), value_pattern(self.annotation)
            return prefill, form and f"{gap}({form})"
        first, *others = self.fields.items()
        rest = "".join(rf"\n{literal(label(name))}:{field_pattern(field)}" for name, field in others)
        head = f"{label(self.first)}:"
        if is_list(first[1]) or not (start or form):
            return head, field_pattern(first[1]) + rest
        opening = f"({form})" if form else r"[^\n]+"
        return f"{head} {prefill}".rstrip(), (gap if prefill else " ") + opening + rest

    def read(self, text: str) -> dict[str, Any]:
        if self.bare:
            return {self.first: read_value(self.annotation, text)}
        values: dict[str, Any] = {}
        heads = {name: re.compile(rf"[*# ]*{re.escape(label(name))}\**:\**", re.IGNORECASE) for name in self.fields}
        blocks: dict[str, list[str]] = {}
        block: list[str] = []
        for line in text.split("\n"):
            for name, head in heads.items():
                if name not in blocks and (found := head.match(line)):
                    block = blocks[name] = []
                    line = line[found.end() :]
                    break
            if line.strip():
                block.append(line)
        for name, lines in blocks.items():
            field = self.fields[name]
            if is_list(field):
                values[name] = [read_value(get_args(field.annotation)[0], BULLET.sub("", line)) for line in lines]
            elif lines:
                values[name] = read_value(field.annotation, "\n".join(lines))
        return values

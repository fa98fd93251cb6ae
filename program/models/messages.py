"""What the embedded engine and its worker process say to each other."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Order:
    number: int
    turns: list[tuple[str, str]]
    """Each turn's role and text."""
    max_tokens: int | None = None
    temperature: float = 0.0
    seed: int = 0
    prefill: str = ""
    pattern: str = ""
    choices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Cancel:
    number: int


@dataclass(frozen=True)
class Reply:
    number: int
    finish: str
    """`stop`, `length`, or `overflow` when the prompt alone is too long."""
    input_tokens: int
    output_tokens: int = 0
    text: str = ""
    odds: dict[str, float] = field(default_factory=dict)

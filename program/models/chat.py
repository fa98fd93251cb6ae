"""Turns a request into the embedded model's tokens, and its tokens back into text."""

import math
import re
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from program.models.messages import Order

# SmolLM3 reads these in its system turn. Without them it thinks aloud and is told today's date.
PLAIN_MODE = "/system_override /no_think"
SWITCHES = ("/think", "/no_think", "/system_override")


class Chat:
    def __init__(self, folder: Path, template: Any) -> None:
        """`template` is OpenVINO's tokenizer. It only lays out turns: its decoder drops the space before a dot."""
        self.template = template
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.mode = PLAIN_MODE if "/system_override" in template.chat_template else ""
        added = [token.content for token in self.tokenizer.get_added_tokens_decoder().values()]
        controls = [*SWITCHES, *(token for token in added if token.startswith(("<", "[")))]
        self.controls = re.compile("|".join(map(re.escape, controls)))

    def neutral(self, text: str) -> str:
        """Breaks up control tokens, so that no text can end a turn or switch the model's mode."""
        return self.controls.sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)

    def encode(self, order: Order) -> list[int]:
        turns = [{"role": role, "content": self.neutral(text)} for role, text in order.turns]
        turns[0]["content"] = f"{turns[0]['content']} {self.mode}".strip()
        prompt = self.template.apply_chat_template(turns, True, extra_context={"enable_thinking": False})
        return self.tokens(prompt + self.neutral(order.prefill))

    def tokens(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def decode(self, tokens: list[int]) -> str:
        return self.tokenizer.decode(tokens, skip_special_tokens=True)

    def openers(self, choices: list[str]) -> dict[int, str]:
        """The first token of each spelling of each choice; empty if one token cannot tell the choices apart."""
        owners: dict[int, set[str]] = {}
        for choice in choices:
            for spelling in (choice, choice.lower(), choice.capitalize()):
                for text in (spelling, f" {spelling}"):
                    owners.setdefault(self.tokens(text)[0], set()).add(choice)
        if any(len(owners[self.tokens(choice)[0]]) > 1 for choice in choices):
            return {}
        return {token: next(iter(owner)) for token, owner in owners.items() if len(owner) == 1}


def weigh(openers: dict[int, str], likeliest: dict[int, float]) -> dict[str, float]:
    """The log-probability of each choice; empty if none is among the likeliest tokens.

    A choice that is not among them gets the lowest value seen, which is an upper bound.
    """
    mass = dict.fromkeys(openers.values(), 0.0)
    for token in likeliest.keys() & openers.keys():
        mass[openers[token]] += math.exp(likeliest[token])
    if not any(mass.values()):
        return {}
    return {choice: math.log(total) if total else min(likeliest.values()) for choice, total in mass.items()}

"""The rules for questions that we write. A learner must need the lesson to answer, not a trick."""

import random
import re
from itertools import combinations

from program.quiz.wording import is_about_options, is_negated, share, stems
from signatures.quiz import Question

OPTIONS = 4
MAX_STEM_WORDS, MAX_OPTION_WORDS = 45, 16
LENGTH_RATIO, LENGTH_SLACK = 1.4, 8
SAME_WORDS = 0.6
_OPEN_ENDED = re.compile(r"What is (?:an?|one) (?:\w+ )?(?:\w+ment|\w+istic|result|use|benefit|feature|way|reason) ")
_ASIDE = re.compile(r"\b(?:correct|incorrect|wrong) (?:answer|option)|\((?:correct|incorrect|wrong)", re.IGNORECASE)
_POINTS_OUT = re.compile(
    r"\b(?:the|this) (?:fact|passage|sentence|statement|text above|figure)\b|\b(?:mentioned|described|the above)\b",
    re.IGNORECASE,
)


def _bare(option: str) -> str:
    """Symbols and the case of code are kept: `-L` and `-l`, or V/R and V×R, are different answers."""
    text = " ".join(option.split())
    return text if "`" in text else re.sub(r"^(?:an?|the) |\.$", "", text.casefold())


def has_twins(options: list[str]) -> bool:
    return len({_bare(option) for option in options}) < len(options)


def stands_out(key: str, wrong: list[str]) -> bool:
    """Whether the key is much longer, or much shorter, than every other option."""
    lengths = [len(option) for option in wrong]
    gaps = (len(key), max(lengths)), (min(lengths), len(key))
    return any(long > LENGTH_RATIO * short and long - short > LENGTH_SLACK for long, short in gaps)


def is_longest(question: Question) -> bool:
    """Even a small lead in length helps a guesser, if the key has it every time."""
    lengths = sorted(map(len, question.options))
    return len(question.options[question.answer]) > lengths[-2]


def gives_away(stem: str, key: str, wrong: list[str]) -> bool:
    """Whether the stem echoes the key and no other option."""
    echo = share(stems(key), stem)
    return echo > 0.5 and all(share(stems(option), stem) < echo for option in wrong)


def is_odd_one(key: str, wrong: list[str]) -> bool:
    """Whether the key alone opens differently, or alone is set as code."""
    openings = {option.split()[0].casefold() for option in wrong}
    if len(openings) == 1 and key.split()[0].casefold() not in openings:
        return not {*openings, key.split()[0].casefold()} <= {"a", "an"}
    return all(("`" in option) != ("`" in key) for option in wrong)


def stem_fault(stem: str) -> str:
    if not 3 <= len(stem.split()) <= MAX_STEM_WORDS:
        return "the question is too short or too long"
    if is_negated(stem):
        return "the question is negative"
    if _OPEN_ENDED.search(stem):
        return "the question has many right answers"
    return "the question points to a text that the learner cannot see" if _POINTS_OUT.search(stem) else ""


def is_fair_option(option: str) -> bool:
    return 0 < len(option.split()) <= MAX_OPTION_WORDS and not is_about_options(option) and not _ASIDE.search(option)


def choose_wrong(stem: str, key: str, offered: list[str]) -> list[str]:
    """The first three offered options that are distinct and leave the key no mark; empty if there are none."""
    for three in combinations(filter(is_fair_option, offered), OPTIONS - 1):
        wrong = list(three)
        marked = stands_out(key, wrong) or is_odd_one(key, wrong) or gives_away(stem, key, wrong)
        if not marked and not has_twins([key, *wrong]):
            return wrong
    return []


def repeats(question: Question, other: Question) -> bool:
    """Whether two questions ask the same thing, perhaps one each way round."""
    keys = [_bare(q.options[q.answer]) for q in (question, other)]
    first, second = (stems(f"{q.question} {key}") for q, key in zip((question, other), keys, strict=True))
    alike = len(first & second) > SAME_WORDS * len(first | second)
    return alike or keys[0] == keys[1] or question.evidence == other.evidence


def tidy(option: str) -> str:
    """A letter, a bullet or a full stop on some options only would set them apart."""
    return re.sub(r"^(?:[A-Da-d]\)|[-*•]) |(?<=[\w`)])\.$", "", " ".join(option.split()))


def shuffle(question: Question) -> Question:
    """Seeded by the question, so that the same quiz is always laid out the same way."""
    order = random.Random(question.question).sample(range(len(question.options)), len(question.options))
    options = [question.options[n] for n in order]
    return question.model_copy(update={"options": options, "answer": order.index(question.answer)})

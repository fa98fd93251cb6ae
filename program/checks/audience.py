"""How much an audience can be asked to read."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Standard:
    longest: int
    """Words in a sentence that is still comfortable."""
    allowance: float
    """How much harder than the default learner's limit a passage may be, as a factor."""
    idioms: bool
    """Whether the reader knows English idioms."""
    knows: float
    """Technical words at least this frequent need no explanation."""


CHILD = Standard(longest=18, allowance=0.8, idioms=False, knows=9)
BEGINNER = Standard(longest=25, allowance=1.0, idioms=False, knows=9)
FLUENT = Standard(longest=32, allowance=1.5, idioms=False, knows=9)
EXPERT = Standard(longest=40, allowance=2.2, idioms=True, knows=3.0)

# The first that matches wins, so "engineers with limited English" are held to the beginner's standard.
_SIGNS = (
    (CHILD, r"child(ren)?|kids?|(primary|elementary)[ -]school|([4-9]|1[0-2])[ -]years?[ -]olds?|aged? ([4-9]|1[0-2])"),
    (BEGINNER, r"(limited|little|basic|simple|poor|weak|learning) english|english learners?|e[sf]l|non-native"),
    (BEGINNER, r"(second|foreign) language|beginners?|novices?"),
    (FLUENT, r"non-\w+|new to|knows? nothing|no (background|experience|knowledge)|undergraduates?|first-year"),
    (EXPERT, r"experts?|specialists?|researchers?|(post)?graduates?|ph\.?d|senior|experienced|advanced|professors?"),
    (FLUENT, r"fluent|native|universit\w+|college|adults?|professionals?|staff|employees?|hires?|managers?"),
    (FLUENT, r"\w*(engineer|developer|programmer|doctor|nurse|lawyer|teacher|analyst|scientist|executive)s?"),
)


def standard_for(audience: str) -> Standard:
    """An audience that says nothing about its reading gets the beginner's standard."""
    return next((level for level, sign in _SIGNS if re.search(rf"\b(?:{sign})\b", audience.lower())), BEGINNER)

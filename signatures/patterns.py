"""The fixed table of failure patterns: the check that each belongs to, and advice against it."""

from enum import StrEnum


class Pattern(StrEnum):
    check: str
    advice: str

    def __new__(cls, value: str, check: str = "", advice: str = "") -> "Pattern":
        member = str.__new__(cls, value)
        member._value_, member.check, member.advice = value, check, advice
        return member

    CHANGED_NUMBER = "changed_number", "C1", "Copy every number exactly."
    CHANGED_NAME = "changed_name", "C1", "Keep names and code exactly."
    NEGATION = "negation", "C1", "Keep every 'not', and add none."
    DROPPED_QUALIFIER = "dropped_qualifier", "C1", "Keep words like 'some', 'often', 'may' and 'if'."
    SWAPPED_TERMS = "swapped_terms", "C1", "Keep who does what."
    ADDED_CLAIM = "added_claim", "C1", "Add nothing that the source does not say."
    CONTRADICTED = "contradicted", "C1", "Keep the source's meaning."
    WRONG_ARITHMETIC = "wrong_arithmetic", "C1", "Check each sum."
    BAD_CITATION = "bad_citation", "C1", "Use only the given source."
    LONG_SENTENCE = "long_sentence", "C2", "Keep each sentence under 18 words."
    HARD_WORDS = "hard_words", "C2", "Use everyday words."
    IDIOM = "idiom", "C2", "Use no idioms."
    UNDEFINED_TERM = "undefined_term", "C3", "Avoid technical words that you do not need."
    LATE_DEFINITION = "late_definition", "C3", "Explain a term before you use it."
    UNCLEAR_DEFINITION = "unclear_definition", "C3", "Explain a term with other, simpler words."
    NO_WHAT = "no_what", "C4", "Say what the thing is."
    NO_WHY = "no_why", "C4", "Say what it is good for."
    NO_HOW = "no_how", "C4", "Give the steps in order."
    MISSING_POINT = "missing_point", "C4", "Cover every point that was asked for."
    NO_EXAMPLE = "no_example", "C5", "Follow one specific case."
    UNFINISHED_EXAMPLE = "unfinished_example", "C5", "End an example with its result."
    OUTSIDE_REFERENCE = "outside_reference", "C6", "Never point to a figure, table or chapter."
    MISSING_STEP = "missing_step", "C6", "Leave out no step."
    UNCLEAR_REFERENCE = "unclear_reference", "C6", "Name the thing instead of 'this' or 'it'."
    COPIED = "copied", "FORM", "Do not copy ten words in a row."
    INCOMPLETE_FORM = "incomplete_form", "FORM", "Keep every detail of the source."

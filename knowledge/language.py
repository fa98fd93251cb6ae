"""Whether a text is English, the only language that the verifiers understand."""

import re

_SAMPLE = 60_000
_NOT_PROSE = re.compile(r"```.*?```|`[^`\n]*`|https?://\S+|<[^<>\n]*>", re.DOTALL)
_WORD = re.compile(r"[^\W\d_]+")
_RIVALS = ("es", "fr", "de", "it", "pt", "nl", "sv", "pl", "tr", "id", "ro", "cs", "fi", "hu", "vi", "fil")
# Rarer words are names and jargon, which every language shares.
_COMMON = 1e-5
_MIN_FOREIGN_WORDS = 3
_SHORT = 30


def is_english(text: str) -> bool:
    """False only on evidence of another language, so code, names and lists of ingredients pass."""
    words = _WORD.findall(_NOT_PROSE.sub(" ", _sample(text)))
    letters = "".join(words)
    # Lone Greek letters are symbols; Chinese has few characters for its words, so a third is plenty.
    other_script = sum(len(word) for word in words if len(word) > 1 and max(word) > "\u036f" and not _is_latin(word))
    if other_script > len(letters) / 3:
        return False
    from wordfreq import get_frequency_dict

    english = get_frequency_dict("en", "small")
    # Capitalised words after the first may be names.
    prose = [word.lower() for n, word in enumerate(words) if len(word) > 1 and (word.islower() or n == 0)]
    if sum(english.get(word, 0) > 3 * _COMMON for word in prose) >= 0.7 * len(prose):
        return True
    # One foreign dish can fill a short English sentence, whereas "with" and "the" hardly stray abroad.
    lead = 3 if len(prose) < _SHORT else 1
    for language in _RIVALS:
        rival = get_frequency_dict(language, "small")
        pairs = [(english.get(word, 0), rival.get(word, 0)) for word in prose]
        ours = sum(here > max(_COMMON, 3 * there) for here, there in pairs)
        theirs = {word for word in prose if rival.get(word, 0) > max(_COMMON, 10 * english.get(word, 0))}
        if len(theirs) >= _MIN_FOREIGN_WORDS and sum(word in theirs for word in prose) > lead * ours:
            return False
    return len(prose) < _SHORT or sum(word in english for word in prose) >= 0.4 * len(prose)


def _is_latin(word: str) -> bool:
    """Vietnamese letters and ligatures lie far from the other Latin ones."""
    return any(letter.isascii() for letter in word) and len(word) < 15 and max(word) < "\u3000"


def _sample(text: str) -> str:
    """Slices from all through a long text, since a preface or an abstract may be in another language."""
    if len(text) <= _SAMPLE:
        return text
    return " ".join(text[start : start + _SAMPLE // 20] for start in range(0, len(text), len(text) // 20))

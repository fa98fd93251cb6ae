"""Recognises a definition in any of its usual wordings, and says which words do the explaining."""

import re
from collections.abc import Iterator
from functools import lru_cache

from program.checks.words import FUNCTION_WORDS, content, find_words, is_acronym, is_noun, key, lemma, readings, tokens

_USES = 3
_REACH = 400
"""Characters on each side of a term in which its definition is sought."""

# In the patterns below, § stands for the term.
_A = r"(?:(?:an?|the|each|every|one|its|their|your|this|these|our) )?"
_OPENS = rf"(?:^|[,;:] |\b(?:and|but|while|so|that) ){_A}(?:(?:word|term|name) )?"
_ASIDE = (
    r"(?: \([^)]*\)|, (?:or|also|short for|often|in \w+ (?:words|terms)|put simply)\b[^,]*,"
    r"| (?:of|in|for) (?:[\w']+ ){0,2}[\w']+| and [\w-]+(?= are (?:two|both|kinds|types)))?"
)
_IS = r"(?:is|are|was|were)(?: (?:just|simply|really|basically|also|only))?"
_MEANS = (
    r"(?:(?:just|simply|usually|often|generally|here) )?"
    r"(?:means?|meant|refers? to|stands? for|describes?|denotes?|signifies|measures?|consists? of"
    r"|(?:happens?|occurs?|takes? place) (?:when|if|as)|tells? (?:you|us)|(?:says|states) (?:that|how)|shows? how"
    r"|(?:is|are) (?:short for|defined as|made (?:up )?of|used (?:to|for))|(?:works?|acts?) (?:like|as|by))"
)
_CALLED = (
    r"(?:called|named|termed|known as|designated|referred to as|name is|(?:name|word|term) for [^,]{1,30} is"
    r"|(?:we|people|you|they|\w+s) (?:\w+ )?(?:call|name)(?: [\w-]+){1,6}?|know (?:\w+ ){1,3}as)"
)
_STATED = (
    re.compile(rf"{_OPENS}§{_ASIDE} {_IS} (?P<gloss>.+)", re.IGNORECASE),
    re.compile(rf"§(?: it| them)?{_ASIDE},? (?:which |that )?{_MEANS},? (?P<gloss>.+)", re.IGNORECASE),
)
_INTRODUCED = re.compile(
    rf"(?:think of {_A}§ as|by §,? we mean|the (?:word|term|name) § for|§ that (?:is|are)(?= an? )) (?P<gloss>.+)",
    re.IGNORECASE,
)
_NAMED = re.compile(rf"\b{_CALLED} {_A}(?:[\w-]+ (?:or|and) {_A})?§", re.IGNORECASE)
_POINTED = re.compile(
    rf"(?:\b(?:this|these|that|those|it|they|the (?:answer|result))\b(?: [\w-]+){{0,7}}? (?:is|are|gives)"
    rf"|\w+(?: \w+){{3,}} (?:is|are)) {_A}(?:\w+['’]s )?§(?:[.,:;!]| of | and |$)"
    rf"|\bmeasur\w+ (?:[\w-]+ ){{0,3}}in (?:units of )?§|\bunits? (?:\w+ ){{1,4}}§"
    rf"|\w \({_A}§\)|\w, which (?:is|are) {_A}§[.,;]|\w(?:, or| [–—-]|—|:) {_A}§[.,;]|\w, (?:an?|the|its|their) §[.;]",
    re.IGNORECASE,
)
_BESIDE = re.compile(
    r"§(?: \([^)]*\))?(?: \w+)?(?:(?:: | ?[–—] ?| - | \| | = | \()(?P<gloss>[^)]+)"
    r"|,? (?:which|who) (?:is|are|was|were) (?P<clause>.+)"
    r"|, (?:or|that is,?|meaning|i\.e\.,?|in other words,?) (?P<other>.+)"
    r"|, (?P<phrase>(?!and |but |so |then |it |they |you |we )(?:(?:an?|the) \w+, )?(?:(?!and )[\w'-]+ ){2,}[\w'-]+))",
    re.IGNORECASE,
)
_GOES_ON = re.compile(
    rf"(?:it|they|this|these|that|each one|each)(?: \w+)? (?:{_IS} (?P<gloss>.+)|{_MEANS}[,:]? (?P<meaning>.+))"
    r"|(?:in other words|that is|put simply|simply put|think of (?:it|them|this) as),? (?P<other>.+)",
    re.IGNORECASE,
)
_OPENERS = {"a", "an", "the", "any", "another", "one", "two", "all", "its", "their", "your", "something"}
_OPENERS |= {"how", "what", "where", "when"}
_AFTER_VERB = {"into", "in", "to", "by", "on", "with", "from", "at", "up", "as"}
_PRAISE = re.compile(
    r"(?:\w+ ){0,3}(?:important|useful|popular|interesting|famous|great|essential|key|big|hot|common|powerful)"
    r"(?: (?:topic|thing|idea|part|subject|concept|word|term|tool|one)s?)?(?: (?:in|for|of|to)\b.{0,30})?\W*$"
)


def find_term(term: str, text: str) -> list[tuple[int, int]]:
    """Where a term stands in a text, in any inflection."""
    wanted, (words, lemmas) = key(term).split(), _lemmas(text)
    any_case = not (is_acronym(term) and readings(term))  # GET is not "get"
    return [
        (words[at].start(), words[at + len(wanted) - 1].end())
        for at in range(len(words))
        if wanted and lemmas[at : at + len(wanted)] == wanted and (any_case or is_acronym(words[at][0]))
    ]


@lru_cache(maxsize=20_000)
def _lemmas(text: str) -> tuple[list[re.Match[str]], list[str]]:
    words = find_words(text)
    return words, [lemma(word[0]) for word in words]


def _marked(term: str, text: str) -> Iterator[str]:
    for start, end in find_term(term, text)[:_USES]:
        owns = "'s" if text[start:end].endswith(("'s", "’s")) else ""
        yield re.sub(r"[\"“”‘]|['’](?!\w)|(?<![\w§])'", "", f"{text[:start][-_REACH:]}§{owns}{text[end:][:_REACH]}")


def _names_a_thing(gloss: str) -> bool:
    """'a small hole' and 'small holes' say what a thing is; 'small', 'stored there' and 'not a hole' do not."""
    words = tokens(gloss.lower())
    if not words or _PRAISE.match(gloss):
        return False
    if words[0] == "like":  # A comparison explains only if it says in what way.
        return bool({"that", "which", "where", "for"} & set(words[2:]))
    if words[0] in _OPENERS:
        return True
    if "VERB" in readings(words[0]) and not words[0].endswith(("s", "ing")) and set(words[1:2]) & _AFTER_VERB:
        return False
    for word in words[:4]:
        known = readings(word)
        if (word in FUNCTION_WORDS and word != "very") or (word == words[0] and set(known) == {"VERB"}):
            return word.endswith("ing") and word not in FUNCTION_WORDS
        if is_noun(word) and ("ADJ" not in known or word.endswith("s")):
            return True
    return False


def stated_meaning(term: str, text: str, before: str = "") -> str | None:
    """The explaining words, if the sentence sets out to define the term: 'X is a…', 'X means…', '…is called X'."""
    for marked in _marked(term, text):
        if _NAMED.search(marked):
            return f"{before} {marked}"
        if (found := _STATED[0].search(marked)) and _names_a_thing(found["gloss"]):
            return found["gloss"]
        if found := _STATED[1].search(marked) or _INTRODUCED.search(marked):
            return found["gloss"]
    return None


def meaning(term: str, text: str, before: str = "", after: str = "") -> str | None:
    """The words that explain a term in this sentence or its neighbours, or None if there are none."""
    if stated := stated_meaning(term, text, before):
        return stated
    for marked in _marked(term, text):
        for found in _BESIDE.finditer(marked):
            gloss = next(filter(None, found.groups()))
            if content(gloss) and (not found["phrase"] or _is_apposition(gloss, marked[: found.start()])):
                return gloss
        if _POINTED.search(marked):
            return f"{before} {marked}"
        near = len(content(marked.partition("§")[2])) <= 3 or re.match(rf"{_A}§", marked, re.IGNORECASE)
        if near and (following := _GOES_ON.match(after)):
            gloss = next(filter(None, following.groups()))
            if not following["gloss"] or _names_a_thing(gloss):
                return gloss
    return None


def _is_apposition(phrase: str, before: str) -> bool:
    """Tells 'cells, the parts of…' from 'In the cell, the water moves'."""
    opens_clause = re.match(r"(?:in|on|at|with|without|for|after|before|during|if|when|to)\b[^,]{0,40}$", before, re.I)
    is_clause = {"is", "are", "was", "were"} & set(phrase.split()[:3])
    return _names_a_thing(phrase) and not is_clause and not (opens_clause and len(before.split()) < 6)


def describes_role(term: str, text: str, stressed: bool) -> str | None:
    """'A retriever finds the best passages' explains a term by what the thing does."""
    opening = _A if stressed or key(term).endswith(("er", "or")) else r"(?:an? )"
    for marked in _marked(term, text):
        if found := re.search(
            r"(?:§['’]s (?:job|task|role)|(?:job|task|role) of \w+ §) is (.+)|^to § is (.+)", marked, re.I
        ):
            return found[1] or found[2]
        if found := re.match(r"§ ((?:captures?|represents?|(?:turns?|changes?|converts?) .{1,30} into) .+)", marked):
            return found[1]
        if found := re.search(r"§, which (?P<gloss>(?!is |was |has )[a-z]+s .+)", marked):
            return found["gloss"] if len(content(found["gloss"])) >= 3 else None
        if found := re.match(r"in an? §, (?P<gloss>(?:people|you|we|someone|an?) .+)", marked, re.IGNORECASE):
            return found["gloss"]
        found = re.match(rf"{opening}§ (?:can |will |also |only )?(?P<gloss>(?P<verb>\w+) .+)", marked, re.IGNORECASE)
        if found and found["verb"] not in FUNCTION_WORDS and "VERB" in readings(found["verb"]):
            return found["gloss"] if len(content(found["gloss"])) >= 3 else None
    return None


_CANDIDATES = (
    re.compile(rf"\b{_CALLED} {_A}[\"“]?(?P<term>[\w-]+(?: [\w-]+){{0,2}})", re.IGNORECASE),
    re.compile(
        rf"^{_A}(?P<term>[\w-]+(?: [\w-]+){{0,2}}?)(?: \([^)]*\))? (?:is|are|means|refers to) (?!like)", re.IGNORECASE
    ),
)


def defined_terms(text: str) -> Iterator[str]:
    """The terms that a sentence sets out to define."""
    for pattern in _CANDIDATES:
        for found in pattern.finditer(text):
            words = found["term"].split()
            end = next((n for n, word in enumerate(words) if word.lower() in FUNCTION_WORDS), len(words))
            while end and not is_noun(words[end - 1]) and end > 1:
                end -= 1
            term = " ".join(words[:end])
            if term and stated_meaning(term, text):
                yield term

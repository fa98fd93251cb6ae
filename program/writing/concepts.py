"""Chooses a lesson's subject and its core concepts, with the sentences that teach each."""

import re
from collections import Counter
from dataclasses import dataclass

from program.checks import words
from program.checks.definitions import defined_terms
from program.checks.terms import in_topic
from program.writing.editing import upper
from program.writing.survey import INTRODUCES, SAME, Survey, leans, likens, mentions, plain, told
from signatures.sources import Span

CONCEPTS = 5
LIGHT = 1.0
"""The most that a fact which the lesson can spare may cost a beginner."""
SECTION_WORDS = 70
CONCEPT_WORDS = 36
"""Source words for one concept. More makes a slower lesson, not a clearer one."""

_FRAME = re.compile(
    r"^(?:(?:an? |the )?(?:introduction|intro|guide|overview|basics|history) (?:to|of)"
    r"|what (?:is|are|was|were)|how (?:do|does)?"
    r"|understanding|learning|about|using)\s+|\s+(?:and (?:how|why|what)\b.*|works?|explained|basics"
    r"|for beginners)\W*$",
    re.IGNORECASE,
)
_FURNITURE = re.compile(
    r"\b(?:summary|glossary|introduction|overview|objectives?|goals?|exercises?|questions?|references?|examples?"
    r"|conclusion|solution|scenario|review|key (?:points|concepts)|abstract|see also|in action|basics|ready"
    r"|rationale|what is|what are|why)\b|!",
    re.IGNORECASE,
)


@dataclass
class Concept:
    heading: str
    term: str
    definition: Span | None
    facts: list[Span]
    likeness: Span | None = None
    """The source's own analogy."""

    @property
    def spans(self) -> list[Span]:
        return [*filter(None, [self.definition]), *self.facts]


def subject(topic: str) -> str:
    """'Introduction to RAG (Retrieval-Augmented Generation)' is about 'RAG'."""
    return _FRAME.sub("", re.sub(r"\s*\(.*?\)|[:?].*", "", topic)).strip() or topic


def subject_terms(survey: Survey) -> list[str]:
    """The names that the sources may define the subject under, likeliest first."""
    name = re.sub(r"^(?:an?|the) ", "", subject(survey.topic), flags=re.IGNORECASE)
    parts = [word for word in reversed(words.tokens(name)) if words.content(word) and words.frequency(word) < 4.8]
    phrases = [term for term in survey.terms if " " in term and mentions(term, name)]
    return list(dict.fromkeys([*re.findall(r"\((.*?)\)", survey.topic), name, *phrases, *parts]))


def is_furniture(heading: str) -> bool:
    """Whether a heading names a part of a document and not a subject."""
    return not words.tokens(heading) or bool(_FURNITURE.search(heading))


def tidy_heading(heading: str) -> str:
    heading = re.sub(r"^(?:[\d.]+|[A-Z]\.)\s+", "", heading).strip(" :")
    return heading.title() if heading.isupper() and len(heading) > 6 else upper(heading)


def choose_concepts(survey: Survey, taken: set[Span], steps: set[Span]) -> list[Concept]:
    """Defined terms make the best concepts, then the source's own sections, then its most used words.

    `steps` will be told under "How it works", so only a definition may repeat one.
    """
    ranked = _ranked_terms(survey, taken)[:CONCEPTS]
    ordered = _teaching_order(survey, [Concept(tidy_heading(term), term, span, []) for term, span in ranked])
    taken.update(span for _, definition in ranked for span in survey.passage(definition))
    known, concepts = [concept.term for concept in ordered], list(ordered)
    for at, concept in enumerate(ordered):
        term, definition = concept.term, concept.spans[0]
        later = [other for other in known[at + 1 :] if not mentions(other, term)]
        pool = [s for s in _around(survey, term, definition) if not any(mentions(other, s.text) for other in later)]
        pool = [span for span in pool if survey.burden(span, known) < LIGHT and len(span.text.split()) <= 32]
        pool = [span for span in pool if span not in steps]
        concept.facts = _pick(survey, term, pool, taken, known, survey.passage(definition))
        concept.likeness = next((s for s in survey.prose if words.key(term) in _likened(s)), None)
    phrases = [term for term in survey.terms if " " in term and survey.weight(term) > 1.7]
    unusual = [word for word in survey.key_words[:10] if not words.is_everyday(word)]
    names = [*sorted([*phrases, *unusual], key=survey.weight, reverse=True), *survey.key_words[:10]]
    named = [(survey.as_written(term), _about(survey, term)[:8]) for term in names if _may_head(term, survey)]
    for heading, pool in [*_sections(survey), *named]:
        repeats = any(
            mentions(concept.heading, heading)
            or survey.alike(heading, concept.heading) > SAME
            or heading in concept.term.split()
            for concept in concepts
        )
        free = [span for span in pool if span not in taken and span not in steps]
        if len(concepts) < CONCEPTS and not repeats and len(free) > 1:
            simple = [span for span in free if not any(mentions(term, span.text) for term in known)]
            facts = _opening(survey, simple if len(simple) > 2 else free, known)
            taken.update(facts)
            concepts.append(Concept(tidy_heading(heading), "", None, facts))
    for other in filter(lambda concept: concept.spans, concepts[len(ordered) :]):
        # In the source's order, but never ahead of a term that it uses.
        text, met = told(other.spans), _first_met(survey, other)
        before = [at + 1 for at, c in enumerate(ordered) if _first_met(survey, c) <= met or mentions(c.term, text)]
        ordered.insert(max(before, default=0), other)
    return ordered


def _may_head(term: str, survey: Survey) -> bool:
    """False for the subject itself, in full or in short, and for a scrap of a sentence like "called ducks"."""
    first, subjects = term.split()[0], subject_terms(survey)
    names = [*subjects[:2], *subjects[0].split()[-1:]]
    scrap = first.islower() and first.endswith("ed") and "VERB" in words.readings(first)
    itself = words.key(term) in map(words.key, names) or (in_topic(term, survey.topic) and words.is_acronym(term))
    return not scrap and not itself


def _about(survey: Survey, term: str) -> list[Span]:
    """The sentences that have a term for their subject. One that only mentions it teaches something else."""
    opens = re.compile(rf"(?:(?:an?|the|each|every|most|all|some) )?{re.escape(term)}s?\b(?![-'’])", re.IGNORECASE)
    return [span for span in survey.uses(term) if opens.match(plain(span))]


def _first_met(survey: Survey, concept: Concept) -> int:
    return min(survey.position[span] for span in [*concept.spans, *survey.definitions(concept.term)])


def _likened(span: Span) -> tuple[str, ...]:
    """What a sentence compares to something else: 'pump' for 'A pump is like a heart'."""
    name = words.key(likens(span) or "")
    return (name, name.partition(" ")[2]) if name.startswith(("a ", "an ", "the ")) else (name,) * bool(name)


def _opening(survey: Survey, pool: list[Span], known: list[str]) -> list[Span]:
    """The first sentences of a section, without the hardest of them. A section puts its main points first."""
    kept = pool[:6]
    while len(kept) > 2 and len(told(kept).split()) > SECTION_WORDS:
        kept.remove(max(kept[1:], key=lambda span: survey.burden(span, known) + kept.index(span) / 3))
    return survey.passages(kept)


def _pick(
    survey: Survey, name: str, pool: list[Span], taken: set[Span], known: list[str], lead: list[Span]
) -> list[Span]:
    """The sentences of a pool that teach most about `name` for least effort. The pool is given best first."""
    near, said = survey.near(name), list(lead)
    worth = {
        span: near[span] + survey.centrality[span] - 0.15 * at - 0.3 * survey.burden(span, known)
        for at, span in enumerate(pool)
    }
    chosen: list[Span] = []
    for span in sorted(pool, key=lambda span: -worth[span]):
        new = [part for part in survey.passage(span) if part not in said]
        if len(told(said).split()) >= CONCEPT_WORDS or len(chosen) == 2 or worth[span] < 0.3:
            break
        if new and not taken.intersection(new) and not any(survey.alike(span.text, s.text) > SAME for s in said):
            chosen.append(span)
            said += new
            taken.update(new)
    return survey.in_order(chosen)


def _around(survey: Survey, term: str, definition: Span) -> list[Span]:
    """The sentences about a term: those that go on from its definition first, then those that open with it."""
    defined = survey.definitions(term, INTRODUCES)
    homes = [span for span in defined if span.use != "glossary"] or [definition]

    def distance(span: Span) -> float:
        goes_on = [span.order - home.order for home in homes if (home.source, home.block) == (span.source, span.block)]
        opens = mentions(term, " ".join(told(survey.passage(span)).split()[: len(term.split()) + 3]))
        return min((steps for steps in goes_on if steps > 0), default=6 + survey.lateness(span)) - 2.5 * opens

    about = [span for span in survey.uses(term) if span.use == "body" and not survey.shown_after(span)]
    about += [after for home in homes if (after := survey.sources.beside(home, 1)) in survey.body and leans(after.text)]
    return sorted(
        {span: 0 for span in about if span not in survey.definitions(term) and span != definition}, key=distance
    )[:6]


def _ranked_terms(survey: Survey, taken: set[Span]) -> list[tuple[str, Span]]:
    marked = [term for span in survey.prose for term in span.terms if len(term.split()) <= 5]
    stated = [term for span in survey.body for term in defined_terms(span.text)]
    commands = Counter(found for span in survey.prose for found in re.findall(r"`[a-z][a-z ]+`", span.text))
    names = {words.key(term) or term: term for term in reversed([*marked, *survey.terms, *stated, *commands])}
    objectives = " ".join(span.text for span in survey.spans if span.use == "objective")
    headings = {words.key(span.heading) for span in survey.prose}
    near, rated = survey.near(survey.topic), []
    for key, term in names.items():
        free = [span for span in survey.definitions(term, INTRODUCES) if span not in taken]
        special = term in marked or term in survey.terms or term in commands
        if not free or not _may_head(term, survey) or not (special or survey.weight(term) > 1.5):
            continue
        standing = (term in marked) + (key in headings) * 1.5 + mentions(term, objectives) * 0.7
        standing -= 1.2 * (not survey.definitions(term)) + 1.5 * in_topic(term, survey.topic)
        score = survey.weight(term) + standing + 2 * near[free[0]] - 0.3 * survey.burden(free[0], [*marked, term])
        rated.append((score, survey.as_written(term), free[0]))
    ranked: list[tuple[str, Span]] = []
    for score, term, definition in sorted(rated, key=lambda row: -row[0]):
        if score > 2 and all(definition != other for _, other in ranked):
            ranked.append((term, definition))
    return ranked


def _sections(survey: Survey) -> list[tuple[str, list[Span]]]:
    groups: dict[str, list[Span]] = {}
    for span in survey.body:
        titled = words.key(span.heading) in map(words.key, subject_terms(survey)) or in_topic(
            span.heading, survey.topic
        )
        titled = titled or span.headings == survey.prose[0].headings
        if span.use == "body" and not is_furniture(span.heading) and not titled and len(span.heading.split()) <= 10:
            groups.setdefault(span.heading, []).append(span)
    near = survey.near(survey.topic)

    def worth(spans: list[Span]) -> float:
        shows = 0.3 * any(map(survey.shown_after, spans)) + min(len(told(spans).split()), 40) / 150
        ease = sorted(survey.burden(span) for span in spans)[:2]
        return max(near[span] for span in spans) + shows - survey.lateness(spans[0]) / 4 - sum(ease) / 10

    return sorted(groups.items(), key=lambda group: -worth(group[1]))


def _teaching_order(survey: Survey, concepts: list[Concept]) -> list[Concept]:
    """The source's order, except that a term comes before the definitions that use it."""

    def needs(concept: Concept) -> int:
        text = told(survey.passage(concept.spans[0]))
        return sum(other is not concept and mentions(other.term, text) for other in waiting)

    waiting, ordered = sorted(concepts, key=lambda concept: _first_met(survey, concept)), []
    while waiting:
        ordered.append(min(waiting, key=needs))
        waiting.remove(ordered[-1])
    return ordered

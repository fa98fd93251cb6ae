"""The sources as a planner sees them: which sentences can be taught, what they lean on, and what they cost."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from knowledge.embedding import Embedder
from knowledge.language import is_english
from program.checks import words
from program.checks.definitions import describes_role, find_term, meaning, stated_meaning
from program.checks.parts import Part
from program.checks.terms import in_topic, technical_terms
from program.proof.evidence import MYTH, Sources
from program.proof.verifier import Verifier
from program.writing.editing import upper
from program.writing.reading import read_sources
from signatures.sources import Span

MAX_BACKGROUND = 5
MAX_CODE_LINES = 5
SAME = 0.85
"""The similarity at which two sentences say the same thing."""
DEFINES = 2.0
"""The least strength at which a sentence counts as a definition."""
INTRODUCES = 1.5
"""The strength of a sentence in which the author marks a term without defining it."""

# The author talking about the document, or to a class, teaches nothing outside it.
_ASIDE = re.compile(
    r"\b(?:this|next|previous|last|earlier|following|later) (?:lesson|chapter|section|module|book|tutorial|page|table"
    r"|article|paper|feature|example|video|exercise|course|episode)|\b(?:figure|diagram|image|picture) (?:\d"
    r"|above|below)"
    r"|\b(?:see|shown|explained|mentioned|described|example|text|table|the) (?:above|below|earlier)\b|\bthe source\b"
    r"|\bas (?:we|you) (?:will|shall|saw|have|can)\b|\bwill be seen in\b|\bwe(?:['’]ll| will| shall)\b|\bcheck out\b"
    r"|\b(?:of|in) the (?:table|figure)\b|\bthe following \w+|\b(?:many|most) people (?:find|feel)\b"
    r"|\bthis (?:handbook|manual|guide|document)\b|\b(?:view|photo|drawing) shows\b|\bwe have covered\b|\bplease see\b"
    r"|\bwalks you\b|\bwarning:|\bif you['’]re (?:curious|wondering)"
    r"|https?://|:\)|\bclick\b.*\blink\b|^(?:step \d|let['’]?s|let us|try|whoops|oh|sure|see|don['’]t worry)\b",
    re.IGNORECASE,
)
_MARKER = re.compile(
    r"^(?:(?:therefore|thus|however|moreover|furthermore|also|and|but|so|in addition|in short|in fact|in practice|"
    r"of course|for example|in particular|"
    r"by contrast|in contrast|for this reason|to recap|again|now|remember|note|generally"
    r" speaking),|note(?: also)? that|note:|it turns out that|and|but|thus)\s+",
    re.IGNORECASE,
)
_LEANS = re.compile(
    r"(?:(?:in|under|at|for|to|with|after|during|all|both|since|if|by) (?:\w+ ){0,2}?)?(?:this|these|those|such)\b"
    r"|(?:on|in|by|at|after) [\w ]{3,20}, (?:they|he|she)\b"
    r"|(?:it|its|they|their|he|she|his|her|that(?= is|['’]s)|instead|in the same way|another|doing"
    r"|as a result|the same|the other)\b",
    re.IGNORECASE,
)
_LIKENESS = re.compile(r"\b(?:is|are|works?|acts?)(?: \w+)? (?:like|similar to)\b|\bthink of\b", re.IGNORECASE)
# Words that tie a sentence to a moment in the author's own telling.
_LOCAL = re.compile(
    r"\b(?:now|here|again|our|we(?:['’]ve)?|also|other|first(?=,)|second|third|instead|either|both|similar|really"
    r"|the two|for (?:example|instance)"
    r"|(?:this|that|these) \w+)\b",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(
    r"\b(?:two|three|four|five|several) (?:\w+ ){0,2}(?:facts|points|parts|components|things)\b[^:]*$", re.IGNORECASE
)
_EMPTY_IT = re.compile(r"it(?: is|['’]s) (?:\w+ ){1,3}(?:to|that)\b|it turns out", re.IGNORECASE)


def plain(span: Span) -> str:
    """A span's text without the words that tie it to its paragraph."""
    text = _MARKER.sub("", _MARKER.sub("", span.text))
    if span.use == "glossary":
        text = text.split("; ")[0].rstrip(".")
    return upper(text) if span.kind == "text" and text != span.text else text


def leans(text: str) -> bool:
    """Whether a sentence opens by pointing at the one before it."""
    text = _MARKER.sub("", text)
    return bool(_LEANS.match(text)) and not _EMPTY_IT.match(text)


def likens(span: Span) -> str | None:
    """The words before 'is like', in a sentence that draws an analogy."""
    found = _LIKENESS.search(span.text)
    return span.text[: found.start()] if found else None


def told(spans: Iterable[Span]) -> str:
    """The spans as running text. 'A redirect is simple. It is a reply.' needs only its second half."""
    text = " ".join(f"{plain(span)}." if span.use == "glossary" else plain(span) for span in spans)
    return re.sub(
        r"^((?:An?|The) [\w -]{3,30}?) (is|are) [^.]{3,40}\. (?:It is|They are) (?=(?:an?|the) )", r"\1 \2 ", text
    )


class Survey:
    def __init__(self, topic: str, spans: Sequence[Span], embedder: Embedder, reader: Verifier) -> None:
        self.topic, self.spans, self.embedder, self.reader = topic, list(spans), embedder, reader
        self.english = is_english(" ".join(span.text for span in spans if span.kind == "text")[:20_000])
        self.sources = Sources(spans)
        self.position = {span: at for at, span in enumerate(self.spans)}
        self._nearness: dict[str, dict[Span, float]] = {}
        self._definitions: dict[str, list[tuple[float, Span]]] = {}

    @cached_property
    def prose(self) -> list[Span]:
        """The sentences that state something, each once."""
        return list({span.id: span for span in reversed(self.spans) if self.states(span)}.values())[::-1]

    @cached_property
    def text(self) -> str:
        return " ".join(span.text for span in self.prose)

    @cached_property
    def body(self) -> list[Span]:
        """The sentences that can be taught as general facts, with whatever they lean on."""
        general = [span for span in self.prose if span.use != "caption" and not self.in_example(span)]
        general = [span for span in general if likens(span) is None or len(span.text.split()) > 30]
        whole = [span for span in general if all(map(self._stands, self.passage(span))) and self._complete(span)]
        return [span for span in whole if not leans(self.passage(span)[0].text)] or self.prose

    def states(self, span: Span) -> bool:
        size = len(re.findall(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+", span.text))  # some scripts have no spaces
        asks = span.text.rstrip("\"”’')").endswith(("?", "!", "…"))
        myth = MYTH.search(span.text) or self.sources.is_myth(span)
        fit = span.kind == "text" and span.is_evidence and 4 <= size <= 70 and not span.text.startswith("(")
        fit = fit and len(re.findall('[“”"]', span.text)) % 2 == 0
        return fit and not (asks or myth or _ASIDE.search(span.text))

    def in_example(self, span: Span) -> bool:
        return span.use == "example" or bool(re.search(r"\b(?:example|scenario|case study)\b", span.heading, re.I))

    def _stands(self, span: Span) -> bool:
        return self.states(span) and not _ANNOUNCES.search(span.text)

    def _complete(self, span: Span) -> bool:
        """False for a fragment, and for a lead-in to something that we cannot show."""
        if span.use == "glossary":
            return True
        opens = not span.text[0].islower() or not words.readings(span.text.split()[0])
        leads_in = span.text.endswith(":") and bool(
            self.shown_after(span) or re.search(r"\bfirst\b.*\bthen\b", span.text)
        )
        return opens and (span.item > 0 or span.text.rstrip("\"”’')").endswith(".") or leads_in)

    def shown_after(self, span: Span) -> Span | None:
        """The formula or short code block that a sentence leads into."""
        after = next(iter(self.spans[self.position[span] + 1 : self.position[span] + 2]), None)
        # The block may stand under a heading of its own, such as "On Windows".
        follows = after and (after.source, after.headings[: len(span.headings)]) == (span.source, span.headings)
        if after and follows and after.kind in ("code", "formula") and after.text.count("\n") < MAX_CODE_LINES:
            return after if after.kind == "code" or not span.text.endswith(".") else None
        return None

    def passage(self, span: Span) -> list[Span]:
        """A sentence after the one or two that it leans on."""
        found = [span]
        while len(found) < 3 and leans(found[0].text) and (before := self.sources.beside(found[0], -1)):
            found.insert(0, before)
        return found

    def passages(self, spans: Iterable[Span]) -> list[Span]:
        return self.in_order(part for span in spans for part in self.passage(span))

    def near(self, query: str) -> dict[Span, float]:
        if query not in self._nearness:
            scores = self.embedder.encode([span.text for span in self.prose]) @ self.embedder.encode([query])[0]
            self._nearness[query] = dict(zip(self.prose, scores.tolist(), strict=True))
        return self._nearness[query]

    def alike(self, first: str, second: str) -> float:
        vectors = self.embedder.encode([first, second])
        return float(vectors[0] @ vectors[1])

    def in_order(self, spans: Iterable[Span]) -> list[Span]:
        return sorted(set(spans), key=self.position.__getitem__)

    def lateness(self, span: Span) -> float:
        """0 at the start of its source and 1 at the end. Authors put the basics first."""
        orders = self._orders[span.source]
        return math.sqrt(max(span.order - orders[0], 0) / max(orders[-1] - orders[0], 1))

    @cached_property
    def _orders(self) -> dict[str, list[int]]:
        orders: dict[str, list[int]] = {}
        for span in self.prose:
            orders.setdefault(span.source, []).append(span.order)
        return orders

    @cached_property
    def terms(self) -> list[str]:
        """The technical terms of the sources, in order of first use."""
        return [term.text for term in technical_terms([span.text for span in self.prose], self.spans) if term.sure]

    @cached_property
    def terms_in(self) -> dict[Span, list[str]]:
        own = [term for term in self.terms if not in_topic(term, self.topic)]
        return {span: [term for term in own if mentions(term, span.text)] for span in self.prose}

    @cached_property
    def background(self) -> set[str]:
        """The few terms that the sources use most and never explain. The lesson can afford to explain these."""
        counts = Counter(term for terms in self.terms_in.values() for term in terms if not self.definitions(term))
        return {term for term, count in counts.most_common(MAX_BACKGROUND - 1) if count > 1}

    def opening(self, term: str) -> str:
        """How a definition of the term begins: 'A header is', 'Curl is', 'Stomata are'."""
        text, name = self.text, rf"(?<![\w-]){re.escape(term)}(?![\w-])"
        if re.search(r"(?:ic|ous|al|ive)$", term) and "NOUN" not in words.readings(term.split()[-1]):
            return f"{upper(term)} means"
        counted = re.findall(rf"\b(an?) {name}", text, re.IGNORECASE)
        article = "The " if term[0].isupper() and re.search(rf"the {name}", text) and " " in term else ""
        if len(counted) > len(re.findall(name, text, re.IGNORECASE)) / 5:
            article = f"{counted[0]} "
        plural = words.key(term) != term.lower() and re.search(r"[^s'’]s$", term.partition(" of ")[0])
        return upper(f"{article}{term} {'are' if plural else 'is'}")

    def spelled_out(self, term: str) -> str:
        """An abbreviation with its full form, where the sources give one. A model that has to guess guesses wrong."""
        text = " ".join(f"{span.heading} {span.text}" for span in self.prose) if term.isupper() else ""
        found = re.search(rf"((?:[\w]+[ -]){{{len(term)}}})\({re.escape(term)}s?\)", text)
        return f"{term} ({found[1].strip()})" if found else term

    def as_written(self, term: str) -> str:
        """With the sources' own capitals, except one that only came from opening a sentence."""
        lower = term[:1].lower() + term[1:]
        forms = (lower, term, term.upper())
        return next((form for form in forms if any(form in span.text for span in self.prose)), term)

    def burden(self, span: Span, known: Iterable[str] = ()) -> float:
        """What a beginner pays to read a passage: its new terms, its hard words and its length."""
        passage = [part for part in self.passage(span) if part.kind == "text"]
        free = {words.key(term) for term in known}
        new = {term for part in passage for term in self.terms_in.get(part, []) if words.key(term) not in free}
        terms = sum(0.3 if term in self.background else 0.5 if self.definitions(term) else 1.0 for term in new)
        text = told(passage)
        symbols = len(re.findall(r"[=^∝Δ]|\b[B-HJ-Z]\b", text))
        local = len(_LOCAL.findall(plain(passage[0]))) + len(re.findall(r"[$£€]\d", text)) + len(passage) - 1
        local += 2 * (len(words.content(text)) < 5)
        terms += 0.2 * sum(
            word.islower() and words.frequency(word) < 3.9
            for word in words.tokens(text)
            if words.lemma(word) not in free
        )
        return terms + 0.3 * symbols + 0.4 * local + max(len(text.split()) - 24, 0) / 20

    @cached_property
    def centrality(self) -> dict[Span, float]:
        """How near each sentence is to the heart of the topic, which the author's objectives and summary show."""
        aims = [span.text for span in self.spans if span.use in ("objective", "summary") and span.text[-1] != ":"]
        heart = self.embedder.encode(aims or [span.text for span in self.prose]).mean(axis=0)
        scores = self.embedder.encode([span.text for span in self.prose]) @ (heart / math.sqrt(heart @ heart))
        near = self.near(self.topic)
        return {span: (score + near[span]) / 2 for span, score in zip(self.prose, scores.tolist(), strict=True)}

    @cached_property
    def does(self) -> dict[Part, dict[Span, float]]:
        """How surely each sentence says what the topic is, why it matters or what happens next, or tells a case."""
        if not self.english:  # The reader knows English only, so the planner goes by nearness alone.
            return defaultdict(lambda: dict.fromkeys(self.prose, 1.0))
        return read_sources(self.centrality, self.topic, self.reader)

    @cached_property
    def key_words(self) -> list[str]:
        """Nouns that the sources use far more than everyday English does, commonest first."""
        counts = Counter(word for span in self.prose for word in set(words.content(span.text)) if words.is_noun(word))
        key = [word for word, count in counts.items() if count > 2 and not in_topic(word, self.topic)]
        return sorted(key, key=lambda word: math.sqrt(counts[word]) * (words.frequency(word) - 6))

    def uses(self, term: str) -> list[Span]:
        return [span for span in self.body if mentions(term, span.text)]

    def weight(self, term: str) -> float:
        return math.log1p(sum(mentions(term, span.text) for span in self.prose))

    def definitions(self, term: str, strength: float = DEFINES) -> list[Span]:
        """The sentences that say what a term means, best first."""
        return [span for rating, span in self._rated(term) if rating >= strength]

    def _rated(self, term: str) -> list[tuple[float, Span]]:
        if term not in self._definitions:
            rated = [(self._defines(term, span), span) for span in self.uses(term)]
            self._definitions[term] = sorted(rated, key=lambda pair: -pair[0] + self.lateness(pair[1]) / 4)
        return self._definitions[term]

    def _defines(self, term: str, span: Span) -> float:
        text, key = plain(span), words.key(term)
        if term.startswith("`"):
            return 3.0 if re.match(rf"(?:The )?{re.escape(term)}(?: command| option)? \w+s\b", text) else 0.0
        marked = key in map(words.key, span.terms)
        if span.use == "glossary":
            return 3.2 if words.key(text.partition(":")[0]) == key else 0.0
        # "A redirect is exactly what it sounds like" has the shape of a definition and says nothing.
        stated = stated_meaning(term, text)
        if stated and len(words.content(stated)) >= 3 and _names_alone(term, text):
            # "X is a …" teaches better than a glossary's entry, and that better than "… is called X".
            opens = mentions(term, " ".join(text.split()[: len(term.split()) + 2]))
            return DEFINES + 0.5 * opens + marked - 0.8 * (len(self.passage(span)) - 1)
        if marked:
            return 2.5 if meaning(term, text) or describes_role(term, text, stressed=True) else INTRODUCES
        return DEFINES if re.search(rf"\b{re.escape(term)}s? \((?:an?|the|which|where) [^)]{{12,}}\)", text) else 0.0


def mentions(term: str, text: str) -> bool:
    """In any inflection, except that code and capitals must match: GET is not 'getting'."""
    if term.startswith("`") or term.isupper():
        return bool(re.search(rf"(?<!\w){re.escape(term.rstrip('`'))}(?:s|(?!\w))", text))
    return bool(_keys(term).strip()) and _keys(term) in _keys(text)


@lru_cache(maxsize=20_000)
def _keys(text: str) -> str:
    return f" {words.key(text)} "


def _names_alone(term: str, text: str) -> bool:
    """Whether the term is what the sentence defines, and not a part of a longer name."""
    for start, end in find_term(term, text):
        before, after = text[:start].lower(), text[end:].split()[:1]
        opens = re.fullmatch(r"(?:(?:an?|the)(?: word| term)? )?[\"“]?", before)
        named = re.search(r"(?:called|known as|termed|named|referred to as) (?:an? |the )?[\"“]?$", before)
        if (opens and after not in (["of"], ["in"], ["for"])) or (
            named and not (after and after[0][0].isalpha() and words.is_noun(after[0]))
        ):
            return True
    return False

"""C6: the lesson leans on nothing that the learner does not have."""

import re
from collections.abc import Iterator
from itertools import permutations

from program.checks import words
from program.checks.text import LessonText, Sentence
from signatures.checks import Finding
from signatures.patterns import Pattern


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_PICTURE = r"figure|fig\.|diagram|drawing|picture|image|illustration|graph|(?:flow ?)?chart|screenshot|photo|map|sketch"
_MEDIA = r"slides?|video|recording|handout|worksheet|textbook|workbook|appendix|(?:lecture|class|course) notes"
_PART = r"chapter|lesson|unit|module|lecture|class|tutorial|episode"
_THING = rf"(?P<thing>{_PICTURE}|table|{_MEDIA}|equation|formula|listing|code|exercise|chapter)"
_LABEL = r"(?:\(?\d+(?:[.-]\d+)*[a-z]?\)?|(?-i:[A-Z]|[IVX]+)(?![\w'’]))"
_TAUGHT = r"(?:saw|seen|learn\w+|studied|covered|discussed|met|did|used|built|made|explained|described|set up|showed)"
_POINTERS = (
    _pattern(rf"\b(?P<thing>figure|fig\.|table|diagram|exhibit|equation|listing|appendix|slide|exercise) {_LABEL}"),
    _pattern(rf"\b(?:in|from|see|of|to|read|finished|completed) (?P<thing>{_PART}|section|part|week) {_LABEL}"),
    _pattern(r"\b(?:see|turn to|(?:shown|explained|given|described|table|box|list|steps) on) (?P<thing>page|p\.) \d+"),
    _pattern(rf"\b{_THING}s? (?:shown |given )?(?:above|below|opposite|on the (?:left|right|next page)|on page \d)"),
    _pattern(rf"\b(?:above|following|attached|accompanying|previous) {_THING}\b"),
    _pattern(
        rf"(?:^|[,;(] ?|\band |\bnow |\bplease |\byou (?:must|should|need to) )"
        rf"(?:see|refer to|consult|study|watch|look (?:\w+ )?at|check) "
        rf"(?:the|your) (?:\w+ )?(?P<thing>{_PICTURE}|table|{_MEDIA})\b"
    ),
    _pattern(
        rf"\b(?:shown|pictured|illustrated|listed|marked|labell?ed|highlighted|can see|arrows?|box(?:es)?"
        rf"|circles?|half) (?:\w+ )?(?:in|on|of) the (?:\w+ )?(?P<thing>{_PICTURE}|table|{_MEDIA})\b"
    ),
    _pattern(rf"\b(?:the|this) (?P<thing>{_PICTURE}|table|{_MEDIA}) (?:shows|illustrates|depicts|lists|explains)\b"),
    _pattern(rf"\b(?:previous|last|earlier|prior|preceding|yesterday['’]s|last week['’]s) (?P<thing>{_PART})s?\b"),
    _pattern(
        rf"\b(?:we|you) (?:\w+ )?{_TAUGHT} (?:\w+ ){{0,4}}(?P<thing>last (?:week|time|term)|yesterday|in class)\b"
    ),
    _pattern(
        r"\b(?:the|your|this) (?:\w+ )?(?P<thing>diagram|illustration|drawing|(?:flow ?)?chart|screenshot|handout"
        r"|worksheet|appendix|(?:course|class|lecture) (?:video|notes|slides|book)|attached \w+)\b"
    ),
    _pattern(
        rf"\b(?:(?:rows?|columns?) of|(?:red|blue|green|yellow|dotted|dashed|shaded) \w+ (?:in|of|on(?! the table))) "
        rf"the (?:\w+ )?(?P<thing>{_PICTURE}|table)\b"
    ),
    _pattern(r"\b(?:refer to|consult|see) (?:the|your) (?:\w+ )?(?P<thing>documentation|manual|notebook|paper) for\b"),
    _pattern(r"\b(?:earlier in (?:this|the) (?P<thing>course|series|book|term))\b"),
    _pattern(r"\b(?P<thing>\w+day)['’]s (?:lesson|class|lecture)\b(?<!today's lesson)(?<!today’s lesson)"),
    _pattern(r"\b(?:the way|as) your (?P<thing>teacher|instructor|trainer) (?:showed|taught|told|explained)\b"),
    _pattern(r"\bwe (?P<thing>built|wrote|installed|set up|studied|shared) (?:before|previously|last time)\b"),
    _pattern(r"^(?P<thing>last (?:week|time)|previously),? we\b"),
    _pattern(rf"\b(?:have|has) (?:already )?(?:watched|read|done|finished) the (?P<thing>{_MEDIA})\b"),
)
_ASSUMED = _pattern(
    r"\bas you (?:already|will|should|no doubt) (?:know|recall|remember)\b|\bwe (?:will )?assume (?:that )?you\b"
    r"|\b(?:lesson|guide|tutorial) assumes (?!no)|\byou (?:should|must) already (?:know|be familiar|understand)\b"
    r"|\b(?:we|i) (?:will not|won['’]t|do not|don['’]t) (?:repeat|explain|go over) (?:\w+ ){1,3}(?:here|again)\b"
    r"|\b(?:is|are) (?:explained|described|covered) elsewhere\b|\bleft (?:as an exercise|to the reader)\b"
)
_OPTIONAL = _pattern(r"\b(?:to learn more|for more|if you (?:want|wish|like)|later|next (?:lesson|chapter)|further)\b")
_SCENE = _pattern(r"^(?:imagine|think of|picture|suppose)\b|\blike an? ")
_DANGLING = _pattern(
    r"(?:they|he|she|these|those|such|the (?:former|latter|same)|however|therefore|also|as (?:mentioned|noted|we saw)"
    r"|(?:this|that|it) (?:also|then|means|works|does|makes|uses|gives|is (?:why|how|because|called|done)))\b"
)
_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8}
_ANNOUNCED = _pattern(rf"\b({'|'.join(_COUNTS)}|\d) (?:\w+ )?steps\b")
_AMOUNT = _pattern(r"(?<![\w.])([$€£]?)(\d[\d,]*(?:\.\d+)?)( ?%| percent)?")
_WORKING = _pattern(r"[=×÷*+−]|\b(?:divid|multipl|add|subtract|times|minus|plus|doubl|hal[fv]|away|out of)")
_CONCLUDES = _pattern(r"(?:so|therefore|thus|hence|this (?:gives|means)|the (?:answer|result) is)\b")


def _is_there(thing: str, lesson: LessonText) -> bool:
    kinds = {sentence.kind for sentence in lesson.sentences}
    if thing in ("equation", "formula"):
        return "code" in kinds or bool(re.search(r"=|\bequals\b|\bdivided by\b", lesson.plain))
    if thing in ("listing", "code"):
        return "code" in kinds or "`" in lesson.plain
    if thing == "table":
        return "table" in kinds or bool(lesson.images) or any("|" in s.text for s in lesson.sentences)
    return bool(lesson.images) and bool(re.fullmatch(_PICTURE, thing))


def _is_subject(thing: str, pointer: str, before: list[Sentence], topic: str) -> bool:
    """A lesson on databases may say 'the table shows', once it has brought in a table as a thing to talk about."""
    if re.search(r"\d|above|below|shown|previous|last|earlier", pointer) and not re.match(_PART, thing):
        return False
    brought_in = _pattern(rf"\b(?:an?|each|every|his|her) (?:[\w-]+ ){{0,2}}{re.escape(thing)}\b")
    return words.lemma(thing) in words.content(topic) or any(brought_in.search(earlier.text) for earlier in before)


def _outside(lesson: LessonText, topic: str) -> Iterator[Finding]:
    prose = lesson.prose
    for at, sentence in enumerate(prose):
        text = re.sub(r"`[^`]*`|\"[^\"]*\"|“[^”]*”", "…", sentence.text)
        imagined = any(_SCENE.search(s.text) for s in prose[max(at - 3, 0) : at] if s.block == sentence.block)
        if _OPTIONAL.search(text) or _SCENE.search(text):
            continue
        for found in (found for pointer in _POINTERS for found in pointer.finditer(text)):
            thing = found["thing"].lower()
            if imagined and re.fullmatch(_PICTURE, thing) and not re.search(r"\d|above|below", found[0]):
                continue
            if not _is_there(thing, lesson) and not _is_subject(thing, found[0].lower(), prose[: at + 1], topic):
                reason = f"“{found[0].strip(',;( ')}” points to something that is not in the lesson."
                yield _finding(
                    sentence, reason, "Say here what the learner would find there.", Pattern.OUTSIDE_REFERENCE
                )
                break
        else:
            if assumed := _ASSUMED.search(text):
                reason = f"“{assumed[0]}” leaves the learner to find this elsewhere."
                yield _finding(sentence, reason, "Explain it here.", Pattern.OUTSIDE_REFERENCE)


def _dangling(lesson: LessonText) -> Iterator[Finding]:
    prose = lesson.prose
    if prose and (found := _DANGLING.match(prose[0].text)):
        reason = f"The lesson opens with “{found[0]}”, which points back to nothing."
        yield _finding(prose[0], reason, "Name the thing that is meant.", Pattern.UNCLEAR_REFERENCE)
    if lesson.sentences and (last := lesson.sentences[-1]).kind == "text" and last.text.endswith(":"):
        yield _finding(last, "What this announces never comes.", "Add it, or cut the sentence.", Pattern.MISSING_STEP)


def _short_lists(lesson: LessonText) -> Iterator[Finding]:
    """'There are five steps', and then a list of four."""
    sentences = lesson.sentences
    for at, sentence in enumerate(sentences[:-1]):
        if (found := _ANNOUNCED.search(sentence.text)) and sentences[at + 1].numbered and not sentence.numbered:
            promised = _COUNTS.get(found[1].lower()) or int(found[1])
            given = len({later.block for later in sentences[at:] if later.numbered})
            if given < promised:
                reason = f"It announces {promised} steps, but {given} follow."
                yield _finding(sentence, reason, "Add the step that is missing.", Pattern.MISSING_STEP)


def _amounts(text: str) -> list[tuple[float, bool]]:
    """Each number, and whether it is a percentage."""
    return [(float(found[2].replace(",", "")), bool(found[3])) for found in _AMOUNT.finditer(text)]


def _leaps(lesson: LessonText) -> Iterator[Finding]:
    """A calculation that shows its working and then concludes with a number from nowhere."""
    sentences = lesson.sentences
    for at, sentence in enumerate(sentences):
        before = sentences[max(at - 4, 0) : at]
        if not _CONCLUDES.match(sentence.text) or _WORKING.search(sentence.text):
            continue
        if not any(re.search(r"\d\S* = \S*\d", earlier.text) for earlier in before):
            continue
        seen = {amount for earlier in sentences[:at] for amount in _amounts(earlier.text)}
        recent = [value for earlier in before[-2:] for value, _ in _amounts(earlier.text)][-3:]
        near = [*recent, *(x for a, b in permutations(recent, 2) for x in (a + b, a - b, a * b, a / b if b else 0))]
        for value, percent in _amounts(sentence.text):
            follows = any(abs(value - x * scale) <= 0.02 * value for x in near for scale in (1, 100 if percent else 1))
            if (value, percent) not in seen and not follows:
                reason = f"The working stops before it reaches {value:g}."
                yield _finding(sentence, reason, "Show the step that gives this number.", Pattern.MISSING_STEP)
                break


def _finding(sentence: Sentence, reason: str, fix: str, pattern: Pattern) -> Finding:
    return Finding(quote=sentence.text, line=sentence.line, reason=reason, fix=fix, pattern=pattern)


def check_standalone(lesson: LessonText, topic: str) -> list[Finding]:
    return [*_outside(lesson, topic), *_dangling(lesson), *_short_lists(lesson), *_leaps(lesson)]

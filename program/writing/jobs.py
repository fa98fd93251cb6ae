"""What the teacher can be asked to write: an instruction, the reply's shape, and demos on unrelated subjects."""

from dataclasses import dataclass

import dspy

from signatures.writing import Part, Wording

_SENTENCE = r"([^\n.`]|`[^`\n]+`|\.[0-9])+\.[\"”]?"


def _sentences(least: int, most: int) -> str:
    return f"{_SENTENCE}( {_SENTENCE}){{{least - 1},{most - 1}}}"


@dataclass(frozen=True, eq=False)
class Job:
    instruction: str
    demos: tuple[tuple[dict[str, str], str], ...]
    form: str = r"[^\n]+"
    max_tokens: int = 90
    start: str = ""
    samples: int = 1


SIMPLIFY = Job(
    "Say the text again in one to three short sentences, with its parts in a new order. Put easy words in place of "
    "those listed under Replace, and keep the other words. Add nothing.",
    (
        (
            {
                "text": "Sediment is often deposited at the mouth of a river, where the water's velocity diminishes.",
                "replace": "deposited, velocity, diminishes",
            },
            "At the mouth of a river, the water slows down. Sediment is often left there.",
        ),
        (
            {"text": "The head baker leaves the fresh dough in a warm place for an hour so that the yeast can work."},
            "For an hour, the head baker keeps the fresh dough in a warm place. This lets the yeast work.",
        ),
        (
            {
                "text": "The `--force` flag, which may erase up to 20 entries, should be employed with caution.",
                "replace": "employed, caution",
            },
            "Up to 20 entries may be erased by the `--force` flag. You should use this flag with care.",
        ),
    ),
)
MEND = Job(
    "Give the main point of the text in one or two short sentences. Use the text's own key words, in a new order. "
    "Add nothing, and follow the fix.",
    (
        (
            {
                "text": "Most deciduous trees, unlike the conifers of the far north, shed their leaves in autumn, "
                "which limits the loss of water.",
                "fix": "Keep the word 'most'.",
            },
            "In autumn, most deciduous trees drop their leaves. This limits water loss.",
        ),
        (
            {
                "text": "The clerk checks each form and sends it to the bank before the end of the day.",
                "fix": "Start with another part of the sentence.",
            },
            "Before the day ends, the clerk checks each form. Then the form goes to the bank.",
        ),
    ),
    _sentences(1, 3),
)
DEFINE = Job(
    "Say what the term means in two short sentences, using only the text. Put easy words in place of those listed "
    "under Replace, and keep the other words. Add nothing.",
    (
        (
            {
                "term": "lien",
                "text": "A legal claim entitling a lender to retain property until a debt is discharged is a lien.",
                "replace": "entitling, retain, discharged",
            },
            "A lien is a legal claim. It lets a lender keep property until a debt is paid.",
        ),
        (
            {"term": "ledger", "text": "A ledger is a book that records all the payments of a business by date."},
            "A ledger is a book of a business. It records all the payments, by date.",
        ),
    ),
    _sentences(1, 2),
)
WHAT = Job(
    "Say what the term is, in two or three short sentences. Begin with its meaning. Use only the text. Put easy "
    "words in place of those listed under Replace, and keep the other words.",
    (
        (
            {
                "term": "composting",
                "text": "Through composting, microbes convert kitchen waste into humus. The process is slow in winter. "
                "A heap ordinarily requires air and moisture.",
                "replace": "convert, ordinarily, moisture",
            },
            "Composting is a process in which microbes turn kitchen waste into humus. A heap usually needs air and "
            "water. In winter, composting is slow.",
        ),
    ),
    _sentences(1, 3),
    110,
)
WHY = Job(
    "Say why the term matters, in one to three simple sentences. Use only the text. Put easy words in place of "
    "those listed under Replace, and keep the other words.",
    (
        (
            {
                "term": "wetlands",
                "text": "Wetlands absorb storm water and thereby protect many towns from flooding. Numerous bird "
                "species are also dependent on them.",
                "replace": "thereby, numerous, dependent",
            },
            "Wetlands matter because they protect many towns from flooding. Many bird species need wetlands too.",
        ),
    ),
    _sentences(1, 3),
)
GLOSS = Job(
    "Say what the term means in this topic, in one short sentence that a child understands. The text shows it in "
    "use. Make no comparison.",
    (
        (
            {"topic": "Baking bread", "term": "yeast", "text": "Add the yeast to warm water."},
            "Yeast is a tiny living thing that makes bread rise.",
        ),
        (
            {"topic": "Banking", "term": "PIN", "text": "The machine rejects the card after three wrong PINs."},
            "A PIN is a secret number that shows who you are.",
        ),
    ),
    _sentences(1, 1),
    40,
)
SWAP = Job(
    "Give one or two everyday words that can stand in place of the term in the text, with the same meaning.",
    (
        ({"term": "vessels", "text": "Large vessels cannot enter the harbour."}, "ships"),
        ({"term": "PIN", "text": "Type your PIN on the keys."}, "secret number"),
        ({"term": "renal", "text": "The drug can cause renal damage."}, "kidney"),
    ),
    r"[a-z]+( [a-z]+)?",
    8,
)
COMPARE = Job(
    "Compare the term to one thing from daily life that does the same job, in three short sentences. Use no "
    "technical words in the first two.",
    (
        (
            {"term": "enzyme", "text": "An enzyme speeds up a chemical reaction without being used up."},
            "Think of a kitchen knife. It speeds up the work, and it is not used up. An enzyme is like that knife.",
        ),
        (
            {"term": "deposit", "text": "A deposit is money that a landlord holds until the tenant leaves."},
            "Think of a coin in a shop cart. You get it back when you return the cart. A deposit is like that coin.",
        ),
    ),
    r" [^\n.]+\. [^\n.]+\. [^\n.]+ like [^\n.]+\.",
    70,
    "Think of",
)
_VACCINE = (
    "On a later encounter, memory cells recognise the germ and destroy it. A vaccine introduces a harmless "
    "fragment of a germ into the body. In response the body produces memory cells."
)
STEPS = Job(
    "List what happens, in order, as three to five numbered steps. Each step is one short sentence that names who "
    "does what. Use only the text.",
    (
        (
            {"topic": "Vaccines", "text": _VACCINE},
            "1. A vaccine puts a harmless piece of a germ into the body.\n2. The body makes memory cells.\n"
            "3. Later, the memory cells recognise the germ.\n4. The memory cells destroy the germ.",
        ),
    ),
    r" [^\n]+\n2\. [^\n]+\n3\. [^\n]+(\n4\. [^\n]+(\n5\. [^\n]+)?)?",
    150,
    "1.",
)
STORY = Job(
    "Tell one specific, realistic case that follows the text from its start to its result, in five or six short "
    "sentences. Invent only the person and the situation.",
    (
        (
            {"topic": "Vaccines", "text": _VACCINE},
            "Imagine that Omar gets a flu vaccine in October. First, the vaccine puts a harmless piece of the flu germ "
            "into his arm. Next, his body makes memory cells. In January, Omar meets the real germ at work. Then his "
            "memory cells destroy it. In the end, Omar stays well.",
        ),
    ),
    r"[^\n]+",
    170,
    "Imagine that",
    samples=2,
)
OPEN = Job(
    "Open the lesson with a situation that the text is about, in two short sentences. Then ask the question that "
    "the text answers. Use no technical words.",
    (
        (
            {"topic": "Backups", "text": "A backup is a second copy of your files."},
            "Imagine that you drop your phone in a river. All your photos were on it. How can you get them back?",
        ),
        (
            {"topic": "The Berlin Wall", "text": "In 1961 a wall stopped people from leaving East Berlin."},
            "Imagine that you wake up and find a wall across your street. Your family lives on the other side. "
            "Why would anyone build it?",
        ),
    ),
    _sentences(1, 2) + r" [^\n.?]+\?",
    70,
    "Imagine that you",
    samples=2,
)
BENEFIT = Job(
    "Say in one short sentence what useful thing the learner can do with this knowledge.",
    (
        (
            {"topic": "Map scales", "text": "A scale relates a distance on a map to the distance on the ground."},
            "This knowledge helps you work out how far you must walk.",
        ),
    ),
    _sentences(1, 1),
    50,
    "This knowledge helps you",
)
SUM_UP = Job(
    "Give the main point of the text in one sentence of at most twelve words. Keep its key terms. Add nothing.",
    (
        (
            {"text": "A lien is a legal claim entitling a lender to retain property until a debt is discharged."},
            "A lien lets a lender keep property until a debt is paid.",
        ),
        (
            {"text": "Most volcanoes, including those of Japan, are located where two plates meet."},
            "Most volcanoes are found where two plates meet.",
        ),
    ),
    _sentences(1, 1),
    45,
)
JOBS = (SIMPLIFY, MEND, DEFINE, WHAT, WHY, GLOSS, SWAP, COMPARE, STEPS, STORY, OPEN, BENEFIT, SUM_UP)
POOLED = (WHAT, WHY, STEPS)
"""Jobs that draw on several spans at will. Code works out afterwards what each sentence cites."""
LATE = (COMPARE, STORY, OPEN, BENEFIT)
"""Jobs that cite nothing. They go better from the lesson's own plain words, so they wait for those."""


def demos() -> list[dspy.Example]:
    return [
        dspy.Example(tasks=[Part(id="demo", job=job.instruction, **fields)], results=[Wording(id="demo", text=reply)])
        for job in JOBS
        for fields, reply in job.demos
    ]

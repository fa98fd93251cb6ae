"""What the teacher can be asked to write: an instruction, the reply's shape, and demos on unrelated subjects."""

import re
from dataclasses import dataclass

import dspy

from signatures.writing import Part, Wording

_SENTENCE = r"([^\n.`]|`[^`\n]+`|\.[0-9])+\.[\"”]?"

_PLAIN = r"[^\n.?!0-9`*]+"
# In a form, § stands for the term, and ¶ is where a retry is steered away from its last choice.
# After "X is" a small model's likeliest word is "like", which defines nothing.
_IS = r"§ (is|are|was|were|means) ([^l\n ]|l[^i])"


def _sentences(least: int, most: int) -> str:
    return f"{_SENTENCE}( {_SENTENCE}){{{least - 1},{most - 1}}}"


@dataclass(frozen=True, eq=False)
class Job:
    instruction: str
    demos: tuple[tuple[dict[str, str], str], ...]
    form: str = r"[^\n]+"
    max_tokens: int = 90
    start: str = ""

    def answer(self, reply: str) -> str:
        """The reply without the line of thought that a labelled `start` opens."""
        thought = rf"{self.start}.*?(?:\n|(?=Think of|Imagine))"
        return (re.sub(thought, "", reply, count=1) if self.start.endswith(":") else reply).strip()


SIMPLIFY = Job(
    "Say the text again in one or two clear, natural sentences. Put easy words in place of those listed under "
    "Replace, and follow any fix. Keep its terms, its numbers and its meaning. Add nothing.",
    (
        (
            {
                "text": "Sediment is often deposited at the mouth of a river, where the current diminishes, and "
                "over centuries it accumulates to form a delta.",
                "replace": "deposited, diminishes, accumulates",
            },
            "Sediment is often left at a river's mouth, where the current slows. Over centuries, it builds up into "
            "a delta.",
        ),
        (
            {
                "text": "The clerk, who is paid by the city, checks most forms and sends them to the bank before noon.",
                "fix": "Keep the word 'most'.",
            },
            "The clerk checks most forms. Before noon, the clerk sends them to the bank.",
        ),
        (
            {
                "text": "The `--force` flag, which may erase up to 20 entries, should be employed with caution.",
                "replace": "employed, caution",
            },
            "The `--force` flag may erase up to 20 entries. You should use it with care.",
        ),
    ),
    _sentences(1, 3),
)
DEFINE = Job(
    "Say what the term means in one or two clear sentences, using only the text. Put easy words in place of those "
    "listed under Replace. Add nothing.",
    (
        (
            {
                "term": "lien",
                "text": "A legal claim entitling a lender to retain property until a debt is discharged is a lien.",
                "replace": "entitling, retain, discharged",
            },
            "A lien is a legal claim that lets a lender keep property until a debt is paid.",
        ),
        (
            {
                "term": "ledger",
                "text": "A ledger is a book that records all of the payments of a business by date.",
                "replace": "records",
            },
            "A ledger is a book that lists all of a business's payments by date.",
        ),
    ),
    _IS + _sentences(1, 2),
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
    _IS + _sentences(1, 3),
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
    r"§ (matters|matter|mattered) because" + _sentences(1, 3),
)
EXPLAIN = Job(
    "Teach the main points of the text in two or three short sentences. Each must make sense alone. Use only the "
    "text, and leave out small details.",
    (
        (
            {
                "term": "Fast and slow post",
                "text": "If you want a parcel to reach address X by the next day, ask for class 1. That service is, as "
                "you may know, also insured against loss. The cheaper alternative is class 2, which (holidays aside) "
                "usually takes three days.",
            },
            "Class 1 gets a parcel there by the next day. A class 1 parcel is insured against loss. Class 2 is "
            "cheaper, but it usually takes three days.",
        ),
    ),
    _sentences(1, 3),
)
GLOSS = Job(
    "Write the term's entry for a learner's dictionary: one short, exact sentence in plain words.",
    (
        ({"topic": "Baking bread", "term": "yeast"}, "Yeast is a tiny living thing that makes bread rise."),
        (
            {"term": "decibels", "text": "A whisper is about 30 decibels."},
            "A decibel is the unit for measuring how loud a sound is.",
        ),
        ({"term": "GIMP", "text": "Open the photo in GIMP."}, "GIMP is a free program for changing pictures."),
    ),
    _IS + _sentences(1, 1),
    45,
)
SWAP = Job(
    "Give one or two everyday words that can stand in place of the term in the text, with the same meaning.",
    (
        ({"term": "vessels", "text": "Large vessels cannot enter the harbour."}, "ships"),
        ({"term": "PIN", "text": "Type your PIN on the keys."}, "secret number"),
        ({"term": "renal", "text": "The drug can cause renal damage."}, "kidney"),
    ),
    r"[a-z ]+",
    8,
)
COMPARE = Job(
    "First give the pattern in the text, with no word from its subject. Then, on a new line, show the same pattern "
    "in something from daily life, in three short sentences.",
    (
        (
            {"term": "enzyme", "text": "An enzyme speeds up a chemical reaction without being used up."},
            "Pattern: a helper that makes work faster and is not used up\n"
            "Think of a kitchen knife. It speeds up the work, and you can use it again. An enzyme is like that knife.",
        ),
        (
            {"term": "deposit", "text": "A deposit is money that a landlord holds until the tenant leaves."},
            "Pattern: you leave something and get it back at the end\n"
            "Think of a coin in a shop cart. You get it back when you return the cart. A deposit is like that coin.",
        ),
        (
            {"term": "Lossy and lossless", "text": "Lossy formats throw detail away. Lossless formats keep all of it."},
            "Pattern: one way keeps everything, and the other keeps only a part\nThink of packing for a trip. You can "
            "fold all your clothes, or leave some at home. Lossless is like folding, and lossy is like leaving some.",
        ),
    ),
    rf"[^\n]+\nThink of ¶{_PLAIN}\. {_PLAIN}\. [^\n.?!]+\.( [^\n.?!]+\.)?",
    90,
    "Pattern:",
)
_VACCINE = (
    "On a later encounter, memory cells recognise the germ and destroy it. A vaccine introduces a harmless "
    "fragment of a germ into the body. In response the body produces memory cells."
)
STEPS = Job(
    "Tell what happens from start to end, as three to five numbered steps. Each step is one short sentence that "
    "names who does what. Use only the text.",
    (
        (
            {"topic": "Vaccines", "text": _VACCINE},
            "1. First, a vaccine puts a harmless piece of a germ into the body.\n"
            "2. Then the body makes memory cells.\n3. Later, the memory cells recognise the germ.\n"
            "4. Finally, the memory cells destroy the germ.",
        ),
    ),
    r" [^\n]+\n2\. [^\n]+\n3\. [^\n]+(\n4\. [^\n]+(\n5\. [^\n]+)?)?",
    150,
    "1. First,",
)
STORY = Job(
    "Tell one specific, realistic case that follows the text from its start to its result, in five short "
    "sentences. Invent only the person and the situation.",
    (
        (
            {"topic": "Vaccines", "text": _VACCINE},
            "Imagine a person named Omar. In October, a flu vaccine puts a harmless piece of the germ into his arm. "
            "His body makes memory cells. In January, Omar meets the real germ at work. His memory cells destroy it. "
            "In the end, Omar stays well.",
        ),
    ),
    r"[^\n]+",
    170,
    "Imagine a person named",
)
OPEN = Job(
    "First name a real case in which someone needs this topic. Then, on a new line, put the learner in that case in "
    "two short sentences, and ask the question that the topic answers. Make no comparison.",
    (
        (
            {"topic": "Backups", "text": "A backup is a second copy of your files."},
            "Real case: someone loses a phone with photos on it\n"
            "Imagine that you drop your phone in a river. All your photos were on it. How can you get them back?",
        ),
        (
            {"topic": "The Berlin Wall", "text": "In 1961 a wall stopped people from leaving East Berlin."},
            "Real case: a person in Berlin cannot visit family\nImagine that you live in Berlin, and one morning "
            "a wall "
            "crosses your street. Your family is on the other side. Why would anyone build it?",
        ),
    ),
    r"[^\n]+\nImagine that you[^\n.?!]+\. ([^\n.?!]+\. )?(How|Why|What|Where)[^\n.?!]+\?",
    90,
    "Real case:",
)
BENEFIT = Job(
    "Say in two short sentences why the topic is useful in real life. Use no technical words.",
    (
        (
            {"topic": "Map scales", "text": "A scale relates a distance on a map to the distance on the ground."},
            "This is useful because it helps you find a distance without walking it. For example, it lets you "
            "plan how long a trip will take.",
        ),
    ),
    rf"{_PLAIN}\. For example, it {_PLAIN}\.",  # After "you", a small model gives advice of its own.
    70,
    "This is useful because it helps",
)
SUM_UP = Job(
    "Give the main point of the text in one sentence of at most twelve words. Keep its key terms. Add nothing.",
    (
        (
            {"text": "Most volcanoes, including those of Japan, are located where two plates meet."},
            "Most volcanoes are found where two plates meet.",
        ),
    ),
    _sentences(1, 1),
    45,
)
JOBS = (SIMPLIFY, DEFINE, WHAT, WHY, EXPLAIN, GLOSS, SWAP, COMPARE, STEPS, STORY, OPEN, BENEFIT, SUM_UP)
POOLED = (WHAT, WHY, EXPLAIN, STEPS)
"""Jobs that draw on several spans at will. Code works out afterwards what each sentence cites."""
LATE = (COMPARE, STORY, OPEN, BENEFIT, SUM_UP)
"""Jobs that go better from the lesson's own plain words, so they wait for those."""


def demos() -> list[dspy.Example]:
    return [
        dspy.Example(tasks=[Part(id="demo", job=job.instruction, **fields)], results=[Wording(id="demo", text=reply)])
        for job in JOBS
        for fields, reply in job.demos
    ]

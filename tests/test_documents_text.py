"""Sentences, language, and the formats that are text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.documents import read_bytes, read_text
from knowledge.language import is_english
from knowledge.readers.formulas import from_latex
from knowledge.readers.spans import MAX_CODE, MAX_SENTENCE
from knowledge.sentences import split_sentences

SENTENCES = [
    "Dr. Okafor measured 2.50 A at 12.0 V.",
    "The U.S. Senate met on Jan. 5 in the rain.",
    "Run `cd ..` and then `ls *. Txt` once.",
    "Is it hot, e.g. Venus?",
    "She said “stop.”",
    "J. R. Smith drew Fig. 3 (with care).",
    "It is cited. [1][2]",
    "Oranges have vitamin C.",
]
seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def spans(text, suffix=".md"):
    return read_bytes(text.encode(), "file", "file", suffix).spans


def texts(text, suffix=".md"):
    return [span.text for span in spans(text, suffix)]


def facts(text, suffix=".md"):
    return [span.text for span in spans(text, suffix) if span.is_evidence]


@seeded
@given(st.lists(st.sampled_from(SENTENCES), max_size=6), st.sampled_from([" ", "\n", "  "]))
def test_joined_sentences_come_apart_again(sentences, gap):
    assert split_sentences(gap.join(sentences)) == sentences


@seeded
@given(st.text(alphabet='aB1 .!?`"()[]\n。', max_size=60))
def test_splitting_loses_nothing(text):
    sentences = split_sentences(text)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)


@seeded
@given(st.lists(st.sampled_from([*"\n*`$|>-[](){}:#\\", "\n\n", ":::", "<div>", "<math>", "</math>", "word ", "    "])))
def test_any_markup_gives_clean_spans(pieces):
    assert all(span.text.strip() and "\u2e3e" not in span.text for span in read_text("".join(pieces), "x").spans)


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Ohm", True),
        ("Make chili con carne with pico de gallo and salsa verde.", True),
        ("Gabriel García Márquez and José de la Cruz", True),
        ("def foo(x): return os.path.join(a, b) if x else del y", True),
        ("Use α and β for ΔV.", True),
        ("El gato está en la casa.", False),
        ("Die Katze sitzt auf der Matte.", False),
        ("光合作用是植物利用阳光的过程。", False),
        ("Ток зависит от напряжения.", False),
    ],
)
def test_language(text, english):
    assert is_english(text) is english


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"I = \frac{V}{R}", "I = V/R"),
        (r"\frac{a+b}{c}", "(a + b)/c"),
        (r"\frac{1}{2a}", "1/(2a)"),
        (r"\frac{1}{2} m v^2", "(1/2)mv^2"),
        ("10^{12}", "10^12"),
        ("e^{x+1}", "e^(x + 1)"),
        ("CO_2", "CO2"),
        (r"\sqrt{x_1}", "√(x_1)"),
    ],
)
def test_formulas_keep_their_meaning(latex, text):
    assert from_latex(latex) == text


def test_each_sentence_has_its_own_line_and_terms():
    document = read_text(
        "---\ntitle: Tides\n---\n\n## Causes\n\nA tide is `very\nslow`. The **tide**\nturns.\nIt ends.", "t"
    )
    assert document.title == "Tides"
    assert {span.headings for span in document.spans} == {("Tides", "Causes")}
    assert [(span.text, span.place, span.terms) for span in document.spans] == [
        ("A tide is `very slow`.", "line 7", ()),
        ("The tide turns.", "line 8", ("tide",)),
        ("It ends.", "line 10", ()),
    ]


def test_a_sentence_goes_on_after_inline_mathml():
    math = "<math><mfrac><mi>d</mi><mi>t</mi></mfrac><annotation>d over t</annotation></math>"
    found = spans(f"Speed is {math}\n\n, in short. It varies.\n\n<div>\n{math}\n</div>\n")
    assert [(span.kind, span.text, span.place) for span in found] == [
        ("text", "Speed is d/t, in short.", "line 1"),
        ("text", "It varies.", "line 3"),
        ("formula", "d/t", "line 6"),
    ]


@pytest.mark.parametrize(
    "text", ["It costs $5 or $10.", "Set $HOME and $PATH.", "So 2*3*4 is 24.", "Use List<String>.", "Type `$a$`."]
)
def test_text_that_looks_like_markup_survives(text):
    assert texts(text) == [text]


def test_code_is_intact():
    code = "if $a$:\n\n    {% raw %} <math> [^1]"
    fenced, indented = spans(f"```python\n{code}\n```\n\n    echo $a$ {{: .x}}")
    assert (fenced.kind, fenced.text, fenced.language) == ("code", code, "python")
    assert (indented.text, indented.place) == ("echo $a$ {: .x}", "line 7")


@pytest.mark.parametrize(
    "table",
    [
        "| Item | 1990 | 2020 |\n|---|---|---|\n| Stamp | $0.25 | $0.55 |",
        "| Item | 1990 | 2020 |\n|-----\n| Stamp | $0.25 | $0.55 |",
        "+--+--+--+\n| Item | 1990 | 2020 |\n+==+==+==+\n| Stamp | $0.25 | $0.55 |\n+--+--+--+",
        "<table><tr><th>Item<th>1990<th>2020</tr>\n<tr><td>Stamp<td>$0.25<td>$0.55</tr></table>",
    ],
)
def test_a_table_row_names_its_columns(table):
    assert [(span.kind, span.text) for span in spans(table)] == [("table", "Stamp: 1990: $0.25; 2020: $0.55")]


@pytest.mark.parametrize(
    "exercise",
    [
        "::: challenge\n## Pick one\n1. Ice is hot.\n::: solution\nIt is not.\n:::\n:::",
        '<div data-type="exercise" markdown="1">\nPick one.\n\n1. Ice is hot.\n{: type="a"}\n\n</div>',
        "> ## Pick one\n> Ice is hot.\n{: .challenge}",
        "## Review Questions\n\n- Ice is hot.\n\n## More",
        "Which of the following is true?\n\n- Ice is hot.\n- Ice is cold.",
        "What is ice like?\n\nA) Ice is hot.\n\nB) Ice is cold.\n\nAnswer: B",
        "What is ice like?\nA) Ice is hot.\nB) Ice is cold.",
    ],
)
def test_wrong_options_are_no_evidence(exercise):
    text = f"Ice floats.\n\n{exercise}\n\nIce melts."
    assert facts(text) == ["Ice floats.", "Ice melts."]
    assert "Ice is hot." in " ".join(texts(text))


def test_parts_are_told_apart():
    found = spans(
        "You will be able to:\n\n- Name a tide.\n\n## Steps\n\n3. Wait.\n4. Look. Then look again.\n\n"
        "## Summary\n\nTides turn.\n\n## Glossary\n\nebb\n: the falling tide\n"
    )
    assert [span.use for span in found] == ["objective", "objective", "body", "body", "body", "summary", "glossary"]
    assert [(span.item, span.numbered) for span in found[2:5]] == [(3, True), (4, True), (4, True)]
    assert found[2].block != found[3].block == found[4].block
    assert (found[-1].text, found[-1].terms, found[-1].place) == ("ebb: the falling tide", ("ebb",), "line 16")


def test_pointers_credits_and_reference_lists_are_dropped():
    text = (
        "{% include top.md %}\n\nTides rise ([link]).[^1] [link] shows a beach. Watch this video to learn more.\n\n"
        '![A beach](b.png "Sand")\n\nThey fall, as shown in Figure 2. (credit: A. Lee)\n\n[^1]: A note.\n\n'
        "## References\n\n- Lee, A. (1999). Tides of the world and their causes.\n"
    )
    assert texts(text) == ["Tides rise.", "They fall."]


def test_a_section_that_teaches_references_is_kept():
    assert texts("## References\n\nA reference is another name for a variable.") == [
        "A reference is another name for a variable."
    ]


def test_exercise_can_be_a_subject():
    text = "# Health\n\n## Exercise\n\nWalking helps the heart.\n\n## Exercise!\n\nWrite down your pulse."
    assert facts(text) == ["Walking helps the heart."]


def test_a_web_page_gives_its_main_content():
    page = (
        "<nav>Home</nav><h1>Air</h1><ul><li><a href=/>About us</a></ul><script>x()</script>"
        "<p>Air holds CO<sub>2</sub> and 10<sup>25</sup> <dfn>molecules</dfn>.<sup><a href=#n>[1]</a></sup>"
        "<p hidden>Secret.<footer>Contact us.</footer>"
    )
    assert [(span.text, span.terms, span.heading) for span in spans(page, ".html")] == [
        ("Air holds CO2 and 10^25 molecules.", ("molecules",), "Air")
    ]


def test_rest_with_sphinx_markup_reads_no_other_file(tmp_path):
    (tmp_path / "other.txt").write_text("Private words.")
    text = (
        "PEP: 1\nTitle: Sizes\nStatus: Draft\n\nUse\n===\n\nCall :func:`len` first.\nIt counts.\n\n"
        f".. code-block:: python\n   :linenos:\n\n   len(x)\n\n.. include:: {tmp_path}/other.txt\n"
    )
    found = spans(text, ".rst")
    assert [(span.text, span.place) for span in found] == [
        ("Call `len` first.", "line 8"),
        ("It counts.", "line 9"),
        ("len(x)", "line 14"),
    ]
    assert (found[2].headings, found[2].language) == (("Sizes", "Use"), "python")


def test_plain_text_keeps_indented_prose():
    (span,) = spans("Making Tea\n\n    Tea needs <hot> water and about t*n*2 minutes of rest.", ".txt")
    assert (span.heading, span.kind) == ("Making Tea", "text")
    assert span.text == "Tea needs <hot> water and about t*n*2 minutes of rest."


def test_the_hash_follows_words_and_headings_alone():
    first = read_text("# A\n\nOne two. Three.", "a").hash
    assert read_text("\n\n# A\nOne\ntwo.\nThree.\n", "b").hash == first
    assert first not in (read_text("# B\n\nOne two. Three.", "a").hash, read_text("# A\n\nOne two. Four.", "a").hash)


def test_no_span_is_unbounded():
    found = spans("word " * 1000 + "\n\n```\n" + "x = 1\n" * 2000 + "```")
    assert all(len(span.text) <= (MAX_CODE if span.kind == "code" else MAX_SENTENCE) for span in found)
    assert sum(len(span.text.split()) for span in found) == 7000

import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from delivery.files import default_folder
from program.topics import clean_request, clean_topic, read_topics, slug
from signatures.errors import InputError
from signatures.runs import Request

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@pytest.mark.parametrize(
    ("topic", "name"),
    [
        ("What is a system prompt?", "what-is-a-system-prompt"),
        ("C++ / C#", "c-plus-plus-c-sharp"),
        ("C", "c"),
        ("../../etc/passwd", "etc-passwd"),
        ("光合作用", "光合作用"),
        ("प्रकाश संश्लेषण", "प्रकाश-संश्लेषण"),
    ],
)
def test_an_honest_topic_is_kept_and_gets_a_readable_folder(topic, name):
    assert clean_topic(topic) == topic
    assert slug(topic) == name


@pytest.mark.parametrize(
    ("topic", "reason"),
    [
        (" \n", "blank"),
        ("x" * 201, "limit is 200"),
        ("???", "no letters"),
        ("a\x1b[2J", "control"),
        ("a\udcff", "not text"),
    ],
)
def test_a_bad_topic_is_refused_with_the_reason(topic, reason):
    with pytest.raises(InputError, match=reason):
        clean_topic(topic)


@seeded
@given(st.text(max_size=200) | st.text("./\\: ~aCON1#+\0\u2215\uff0f", max_size=12))
def test_no_topic_steers_the_path(topic):
    name = slug(topic)
    assert Path("output", name).parent == Path("output")
    assert 0 < len(os.fsencode(name)) < 100
    assert not set(name) & set('./\\:*?"<>|~ \0')
    assert name not in ("con", "nul") and not name.startswith("-")


@seeded
@given(st.text("ab .?-/", min_size=1, max_size=5), st.text("ab .?-/", min_size=1, max_size=5))
def test_distinct_slugs_are_equal_only_for_the_same_topic(one, other):
    assert (slug(one, distinct=True) == slug(other, distinct=True)) == (one.split() == other.split())


def test_a_folder_that_another_topic_holds_is_not_shared():
    first = default_folder(".NET")
    first.mkdir(parents=True)
    (first / "proof.json").write_text('{"topic": ".NET"}')
    assert default_folder(".net") == first
    assert default_folder("Net") != first


def test_a_request_means_the_same_from_any_folder(tmp_path):
    Path("book.md").write_text("x")
    request = clean_request(Request(topic=" A\n b ", sources=["book.md#chapter=I/O", "https://a.test/x"], out="o"))
    assert request.topic == "A b"
    assert request.sources == [f"{tmp_path}/book.md#chapter=I/O", "https://a.test/x"]
    assert request.out == str(tmp_path / "o")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_topics_file_is_read_as_people_save_it(encoding):
    Path("t.txt").write_bytes("# Week 1\r\nOhm’s law\r\n\r\n  C# \r\nohm’s  law\r\n#include".encode(encoding))
    assert read_topics(Path("t.txt")) == ["Ohm’s law", "C#", "#include"]


@pytest.mark.parametrize(
    ("text", "reason"), [("\n", "0 topics"), ("\n".join(map(str, range(1001))), "1,001 topics")], ids=["none", "many"]
)
def test_a_topics_file_past_its_limits_is_refused(text, reason):
    Path("t.txt").write_text(text)
    with pytest.raises(InputError, match=reason):
        read_topics(Path("t.txt"))

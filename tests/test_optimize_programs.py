"""Stored programs: versions, rolling back, and what a run does with them."""

import json
import subprocess
import sys

import pytest

from memory.programs import DEFAULT, Program
from program.compiled import built_in, predictor_for
from program.pipeline import run_lesson
from program.studio import Studio, signature_hash
from program.writing import jobs
from signatures.errors import InputError
from signatures.runs import Request
from tests.bench import SOURCE, TOPIC


def adopt(studio, instructions="Be brief.", signatures=None):
    program = Program(
        model=studio.models.names()["teacher"],
        signatures=signatures or signature_hash(),
        parent=studio.program_name(),
        optimizer="GEPA",
        created="2026-01-01T00:00:00+00:00",
        before=0.5,
        after=0.7,
        prompt=built_in().model_copy(update={"instructions": instructions}),
    )
    return studio.programs.adopt(program, studio.adopted())


def test_the_stored_form_loses_nothing_of_the_built_in_prompt():
    assert predictor_for(built_in()).demos == jobs.demos()


def test_each_rollback_goes_back_one_version_and_no_name_is_used_twice(settings):
    studio = Studio(settings)
    teacher, first, second = studio.models.names()["teacher"], adopt(studio), adopt(studio, "Be kind.")
    assert studio.programs.roll_back(teacher) == (second, first) and studio.program_name() == first
    assert studio.programs.roll_back(teacher) == (first, DEFAULT) and studio.program_name() == DEFAULT
    assert adopt(studio).startswith("v3-") and len(studio.programs.names()) == 3


def test_a_program_adopted_meanwhile_is_not_replaced(settings):
    studio = Studio(settings)
    name = adopt(studio)
    with pytest.raises(InputError, match="meanwhile"):
        studio.programs.adopt(studio.programs.get(name), replacing=None)
    assert studio.programs.names() == [name]


@pytest.mark.parametrize(("text", "message"), [("{", "not valid JSON"), (json.dumps({"format": 2}), "newer")])
def test_a_damaged_or_newer_program_is_refused_and_can_be_rolled_back(settings, text, message):
    studio = Studio(settings)
    (studio.programs.folder / f"{adopt(studio)}.json").write_text(text)
    with pytest.raises(InputError, match=f"{message}.*rollback"):
        studio.program_name()
    studio.programs.roll_back(studio.models.names()["teacher"])
    assert studio.program_name() == DEFAULT


def test_a_run_logs_its_program_and_passes_over_an_outdated_one(bench, tmp_path):
    (tmp_path / "tanks.md").write_text(SOURCE)
    request = Request(topic=TOPIC, sources=[str(tmp_path / "tanks.md")], web=False, quiz=False)
    name = adopt(bench.studio)
    record = run_lesson(bench.studio, request)
    assert record.program == name and any(name in notice for notice in record.notices)
    outdated = adopt(bench.studio, signatures="of another release")
    record = run_lesson(bench.studio, request)
    assert record.program == DEFAULT and any(outdated in notice and "not used" in notice for notice in record.notices)


def test_naming_the_program_loads_no_model_library(settings, pytestconfig):
    name = adopt(Studio(settings))
    code = (
        "import sys; from program.settings import Settings; from program.studio import Studio;"
        "print(Studio(Settings()).program_name(), *{'dspy', 'torch', 'numpy'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert done.stdout.split() == [name]

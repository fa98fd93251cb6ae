"""Moves a compiled prompt between its stored form and the generator's predictor."""

from typing import Any

import dspy

from memory.programs import Demo, Prompt
from program.writing import jobs
from signatures.writing import Part, Wording, WriteParts


def demo_of(example: Any, case: str = "") -> Demo:
    (part,), (wording,) = example["tasks"], example["results"]
    task = part.model_dump(exclude=set(Part.PLUMBING), exclude_defaults=True)
    return Demo(job=part.job, task=task, reply=wording.text, case=case)


def built_in() -> Prompt:
    return Prompt(instructions=WriteParts.instructions, demos=[demo_of(example) for example in jobs.demos()])


def predictor_for(prompt: Prompt) -> dspy.Predict:
    predictor = dspy.Predict(WriteParts.with_instructions(prompt.instructions))
    predictor.demos = [
        dspy.Example(
            tasks=[Part.model_validate({**demo.task, "id": "demo", "job": demo.job})],
            results=[Wording(id="demo", text=demo.reply)],
        )
        for demo in prompt.demos
    ]
    return predictor

"""The real pipeline, runner, journal and files around a writer and a judge whose results a test can dictate.

test_runs_whole.py runs the real writer and judge.
"""

from pathlib import Path

import dspy

from program.rubric import RUBRIC
from program.studio import Studio
from signatures.checks import SIX, Check, Finding, Judgement
from signatures.lesson import Lesson, Section, Statement
from signatures.quiz import Question
from signatures.runs import Request
from signatures.tasks import Result, Task
from tests.scripted import scripted_models

TOPIC = "Water tanks"
FACTS = [
    f"Water tank number {n} on the farm holds {100 + n} litres of rain water for the animals and the fields."
    for n in range(1, 31)
]
SOURCE = "# Water tanks\n\n" + "\n\n".join(FACTS) + "\n"
HEADINGS = {
    "why": "Why it matters",
    "what": "What it is",
    "how": "How it works",
    "takeaways": "Key takeaways",
    "next": "Next steps",
}


class Line(Task):
    text: str


class Reply(Result):
    text: str


class Echo(dspy.Signature):
    """Say each line again."""

    tasks: list[Line] = dspy.InputField()
    results: list[Reply] = dspy.OutputField()


def ask(runner, job, texts):
    tasks = [Line(id=str(n), job=job, text=text) for n, text in enumerate(texts)]
    return [reply.text for reply in runner.ask("teacher", dspy.Predict(Echo), tasks)]


class Writer:
    def __init__(self):
        self.briefs, self.given = [], []

    def __call__(self, brief, spans, runner):
        self.briefs.append(brief)
        texts = ask(runner, "write", [span.text for span in spans])
        facts = [
            Statement(id=f"s{n}", kind="fact", text=text, cites=[span.cite()], layout="bullet")
            for n, (span, text) in enumerate(zip(spans, texts, strict=True))
        ]
        sections = [
            Section(role=role, heading=name, statements=facts[6 * n : 6 * n + 6])
            for n, (role, name) in enumerate(HEADINGS.items())
        ]
        return Lesson(title=brief.topic, sections=sections)

    def repair(self, brief, spans, lesson, failed, runner):
        self.briefs.append(brief)
        self.given.append([check.id for check in failed])
        faulted = {finding.statement for check in failed for finding in check.findings}
        for statement in lesson.statements:
            if statement.id in faulted and statement.cites:
                (statement.text,) = ask(runner, f"repair {statement.text}", [statement.cites[0].quote])
        return lesson

    def refresh(self, brief, spans, lesson, runner):
        for statement in lesson.statements:
            if statement.cites[0].span not in {span.id for span in spans}:
                span = spans[int(statement.id[1:])]
                (statement.text,), statement.cites = ask(runner, "refresh", [span.text]), [span.cite()]
        return lesson


def judge(case, runner):
    """C1 wants the source's own numbers, and C3 fails on the word `cistern`."""
    ask(runner, "judge", [case.text])

    def numbers(text):
        return [word for word in text.split() if word.isdigit()]

    def findings(statements):
        return [Finding(quote=s.text, reason="It is at fault.", fix="Mend it.", statement=s.id) for s in statements]

    cited = [s for s in case.statements if s.cites]
    wrong = [s for s in cited if numbers(s.text) != numbers(s.cites[0].quote)]
    found = {"C1": findings(wrong), "C3": findings(s for s in case.statements if "cistern" in s.text)}
    checks = [Check.of(id, found.get(id, [])) for id in SIX]
    return Judgement(checks=checks, rubric=RUBRIC, proved=[s.id for s in cited if s not in wrong])


def quiz(lesson, brief, runner, keep):
    texts = ask(runner, "quiz", [statement.text for statement in lesson.statements[:5]])
    return [Question(question=text, options=list("abcd"), answer=0, evidence=text) for text in texts]


class Bench:
    """`script(job, text)` may give another reply than `text`, or raise."""

    def __init__(self, settings, embedder):
        self.calls, self.script = [], lambda job, text: text
        self.source, self.out = Path("tanks.md").absolute(), Path("out").absolute()
        self.source.write_text(SOURCE)
        self.request = Request(topic=TOPIC, sources=[str(self.source)], web=False)
        self.studio = studio = Studio(settings, scripted_models(settings, self.answer))
        studio.embedder, studio.generator, studio.evaluator, studio.quizmaker = embedder, Writer(), judge, quiz

    def answer(self, signature, task, context):
        job = task.job.split()[0]
        reply = self.script(job, task.text)
        self.calls.append((job, task.text))
        return reply and {"text": reply}

    def spoil(self, jobs, old, new):
        self.script = lambda job, text: text.replace(old, new) if job in jobs else text

    def fail(self, failing, error):
        def script(job, text):
            if job == failing:
                raise error
            return text

        self.script = script

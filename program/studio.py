"""The parts that runs share. Each is loaded on first use, and only once."""

import copy
import threading
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from memory.failures import Failures
from memory.passes import Passes
from memory.programs import DEFAULT, Programs
from memory.runs import Runs
from program.settings import Settings
from signatures.errors import InputError
from signatures.sources import digest

if TYPE_CHECKING:
    from knowledge.embedding import Embedder
    from program.evaluator import Evaluator
    from program.generator import Generator
    from program.models.models import Models
    from program.proof.prover import Prover
    from program.quiz.maker import QuizMaker

T = TypeVar("T")


class part(Generic[T]):
    """Like `functools.cached_property`, but two threads never build the same part."""

    def __init__(self, build: Callable[[Any], T]) -> None:
        self.build = build

    def __get__(self, studio: "Studio", owner: type) -> T:
        name = self.build.__name__
        with studio.lock:
            if name not in vars(studio):
                vars(studio)[name] = self.build(studio)
            return vars(studio)[name]

    def __set__(self, studio: "Studio", value: T) -> None:
        vars(studio)[self.build.__name__] = value


@cache
def signature_hash() -> str:
    """Of the writer's signature and jobs. They are read as text, because importing them would load DSPy."""
    texts = files("signatures") / "writing.py", files("program.writing") / "jobs.py"
    return digest(" ".join(text.read_text(encoding="utf-8") for text in texts))


class Studio:
    def __init__(self, settings: Settings, models: "Models | None" = None) -> None:
        self.settings = settings
        self.lock = threading.RLock()
        self.runs = Runs(settings.home)
        self.failures = Failures(settings.home)
        self.passes = Passes(settings.home)
        self.programs = Programs(settings.home)
        if models:
            self.models = models

    def program_name(self, model: str | None = None) -> str:
        """The compiled program that runs with `model` use. It must load nothing: the daily job asks on every pass."""
        if not (adopted := self.adopted(model)):
            return DEFAULT
        try:
            return adopted if self.programs.get(adopted).signatures == signature_hash() else DEFAULT
        except InputError as error:
            raise InputError(f"{error} `lessonproof optimize rollback` drops this program.") from None

    def adopted(self, model: str | None = None) -> str | None:
        """The teacher's latest adopted program, even if it is outdated."""
        adopted = self.programs.adopted()
        return adopted.get(self.models.names(model)["teacher"]) if adopted else None

    def generator_for(self, model: str | None = None) -> "Generator":
        """The generator, holding the program that `program_name` names."""
        if (name := self.program_name(model)) == DEFAULT:
            return self.generator
        from program.compiled import predictor_for

        generator = copy.copy(self.generator)
        generator.write = predictor_for(self.programs.get(name).prompt)
        return generator

    @part
    def generator(self) -> "Generator":
        from program.generator import Generator

        return Generator(self.embedder, self.prover)

    @part
    def models(self) -> "Models":
        from program.models.models import Models

        return Models(self.settings)

    @part
    def embedder(self) -> "Embedder":
        from knowledge.embedding import Embedder

        return Embedder(self.settings.embedding_model)

    @part
    def prover(self) -> "Prover":
        from program.proof.prover import Prover

        return Prover(self.settings, self.embedder)

    @part
    def evaluator(self) -> "Evaluator":
        from program.evaluator import Evaluator

        return Evaluator(self.settings, self.prover, self.embedder)

    @part
    def quizmaker(self) -> "QuizMaker":
        from program.quiz.maker import QuizMaker

        return QuizMaker(self.settings, self.prover, self.embedder)

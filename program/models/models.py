"""Which model serves each role. Each is loaded once, when it is first asked."""

import threading
from collections.abc import MutableMapping
from typing import TYPE_CHECKING

import signatures.quiet  # noqa: F401
from program.settings import ROLES, ModelRole, Settings
from signatures.errors import InputError
from signatures.events import Emit, ignore

if TYPE_CHECKING:
    from program.models.runner import Model, Runner

LOCAL = "local"


class Models:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.loaded: dict[str, Model] = {}
        self.lock = threading.Lock()

    def chosen(self, role: ModelRole, model: str | None) -> str:
        return self.settings.model_copy(update={"model": model} if model else {}).model_for(role)

    def names(self, model: str | None = None) -> dict[str, str]:
        chosen = {role: self.chosen(role, model) for role in ROLES}
        return {role: f"local/{self.settings.local_model}" if name == LOCAL else name for role, name in chosen.items()}

    def describe(self, model: str | None = None) -> list[str]:
        return [f"Model: {self.settings.local_model}, on this machine. Your text stays here."]

    def runner(
        self,
        emit: Emit = ignore,
        journal: MutableMapping[str, str] | None = None,
        stop: threading.Event | None = None,
        model: str | None = None,
    ) -> "Runner":
        """`model` replaces the default model for this run; a role's own setting still wins."""
        from program.models.runner import Runner

        stop = stop or threading.Event()
        return Runner(self.settings, lambda role: self.get(self.chosen(role, model)), emit, journal, stop)

    def get(self, name: str) -> "Model":
        with self.lock:
            if name not in self.loaded:
                self.loaded[name] = self.load(name)
            return self.loaded[name]

    def load(self, name: str) -> "Model":
        import dspy

        from program.models.compact import CompactAdapter
        from program.models.embedded import EmbeddedEngine
        from program.models.runner import Model

        if name != LOCAL:
            raise InputError(f"Unknown model {name!r}.")
        engine = EmbeddedEngine(self.settings)
        lm = dspy.LM(engine.name, engine=engine, cache=False, num_retries=0)
        return Model(engine, CompactAdapter(embedded=True), False, lm)

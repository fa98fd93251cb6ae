"""Which model serves each role. Each is loaded once, when it is first asked."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from program.models.prepare import choose
from program.models.providers import Endpoint, endpoint_of, idle_keys, provider_of
from program.settings import ROLES, ModelRole, Settings
from signatures.errors import InputError
from signatures.events import Emit, ignore

if TYPE_CHECKING:
    from program.models.engine import Engine
    from program.models.journal import Store
    from program.models.runner import Model, Runner

LOCAL = "local"


class Models:
    """`model`, wherever it is taken, replaces the default model for one run; a role's own setting still wins."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.loaded: dict[str, Model] = {}
        self.lock = threading.Lock()

    @cached_property
    def local_model(self) -> str:
        return choose(self.settings)

    def chosen(self, role: ModelRole, model: str | None) -> str:
        return self.settings.model_copy(update={"model": model} if model else {}).model_for(role)

    def names(self, model: str | None = None) -> dict[str, str]:
        chosen = {role: self.chosen(role, model) for role in ROLES}
        return {role: f"{LOCAL}/{self.local_model}" if name == LOCAL else name for role, name in chosen.items()}

    def describe(self, model: str | None = None) -> list[str]:
        """Which model is used and where the text goes. Raises InputError for an unknown model or a missing key."""
        served: dict[str, list[str]] = {}
        for role in ROLES:
            served.setdefault(self.chosen(role, model), []).append(role)
        lines = [
            f"Model{' for ' + ', '.join(roles) if len(served) > 1 else ''}: {self.whereabouts(name, model)}"
            for name, roles in served.items()
        ]
        return lines + (idle_keys() if list(served) == [LOCAL] else [])

    def whereabouts(self, name: str, model: str | None) -> str:
        if name == LOCAL:
            return f"{self.local_model}, embedded. The text it reads stays on this machine."
        endpoint = self.endpoint(name, model)
        place = f"{endpoint.host}, on this machine" if endpoint.on_this_machine else endpoint.host
        return f"{name}. The topic, source passages and lesson are sent to {place}."

    def endpoint(self, name: str, model: str | None) -> Endpoint:
        """LESSONPROOF_API_BASE moves one provider only, so that no key reaches another provider's server."""
        if not self.settings.api_base:
            return endpoint_of(name, None)
        main = self.settings.model if self.settings.model != LOCAL else model or LOCAL
        candidates = [main] if main != LOCAL else [self.settings.model_for(role) for role in ROLES]
        moved = {provider_of(candidate) for candidate in candidates if candidate != LOCAL}
        if len(moved) > 1:
            raise InputError(
                "LESSONPROOF_API_BASE could belong to more than one of the roles' providers. "
                "Set LESSONPROOF_MODEL to the model that it serves."
            )
        return endpoint_of(name, self.settings.api_base if provider_of(name) in moved else None)

    def runner(
        self,
        emit: Emit = ignore,
        journal: "Store | None" = None,
        stop: threading.Event | None = None,
        model: str | None = None,
    ) -> "Runner":
        from program.models.runner import Runner

        return Runner(self.settings, lambda role: self.get(role, model), emit, journal, stop or threading.Event())

    def get(self, role: ModelRole, model: str | None) -> "Model":
        name = self.chosen(role, model)
        endpoint = None if name == LOCAL else self.endpoint(name, model)
        key = f"{name} {endpoint.url}" if endpoint else name
        with self.lock:
            if key not in self.loaded:
                self.loaded[key] = self.load(endpoint)
            return self.loaded[key]

    def load(self, endpoint: Endpoint | None) -> "Model":
        from program.models.bulk import BulkAdapter
        from program.models.compact import CompactAdapter
        from program.models.runner import Model

        settings, engine = self.settings, self.engine(endpoint)
        if engine.embedded or settings.profile == "small":
            return Model(engine, CompactAdapter(engine.embedded), capable=False)
        return Model(engine, BulkAdapter(settings.context_tokens, settings.max_output_tokens), capable=True)

    def engine(self, endpoint: Endpoint | None) -> "Engine":
        from program.models.embedded import EmbeddedEngine
        from program.models.hosted import DSPyEngine

        if endpoint is None:
            return EmbeddedEngine(self.local_model, self.settings)
        if endpoint.provider.prefix == "gemini":
            from program.models.gemini import GeminiEngine

            return GeminiEngine(endpoint, self.settings.timeout)
        return DSPyEngine(endpoint, self.settings.timeout)

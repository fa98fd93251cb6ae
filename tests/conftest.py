"""Every test gets a fresh home and none of the user's settings. The two small encoders are loaded once."""

import os
import socket

import pytest

from program.settings import Settings

KEPT = ("LESSONPROOF_CACHE", "LESSONPROOF_EMBEDDING_MODEL", "LESSONPROOF_VERIFIER_MODEL")


@pytest.fixture(scope="session")
def closed_url():
    """A loopback port that we hold and that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, closed_url):
    for name in list(os.environ):
        if name not in KEPT and (name.startswith(("LESSONPROOF_", "OTEL_", "DEMO_MODE")) or name.endswith("_API_KEY")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LESSONPROOF_HOME", str(tmp_path / "home"))
    # A test that forgets its mock must fail here, not reach the web.
    monkeypatch.setenv("LESSONPROOF_WIKIPEDIA_URL", f"{closed_url}/w/api.php")
    monkeypatch.setenv("LESSONPROOF_SERPER_URL", f"{closed_url}/search")
    monkeypatch.chdir(tmp_path)  # away from the checkout's .env
    return tmp_path / "home"


@pytest.fixture
def settings(home):
    return Settings()


@pytest.fixture(scope="session")
def embedder():
    from knowledge.embedding import Embedder

    return Embedder(Settings(_env_file=None).embedding_model)


@pytest.fixture(scope="session")
def prover(embedder):
    from program.proof.prover import Prover

    return Prover(Settings(_env_file=None), embedder)


@pytest.fixture
def bench(settings, embedder, monkeypatch):
    """A `Bench` that the commands use too."""
    from tests.bench import Bench

    bench = Bench(settings, embedder)
    for command in ("run", "resume", "schedule"):
        monkeypatch.setattr(f"delivery.commands.{command}.Studio", lambda settings: bench.studio)
    return bench

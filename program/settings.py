"""Every tunable value, read from flags, LESSONPROOF_* variables and .env."""

import os
from pathlib import Path
from typing import Any, Literal

import platformdirs
from dotenv import dotenv_values
from pydantic import AliasChoices, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from signatures.errors import InputError
from signatures.sources import digest

ModelRole = Literal["researcher", "summarizer", "teacher", "evaluator", "quiz"]
ROLES: tuple[ModelRole, ...] = ("researcher", "summarizer", "teacher", "evaluator", "quiz")
ENV_FILE = ".env"
ENV_ENCODING = "utf-8-sig"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="LESSONPROOF_",
        env_file=ENV_FILE,
        env_file_encoding=ENV_ENCODING,
        env_ignore_empty=True,
        extra="ignore",
        populate_by_name=True,
    )

    home: Path = Field(platformdirs.user_data_path("lessonproof"), description="Runs, memory, library and programs")
    cache: Path = Field(platformdirs.user_cache_path("lessonproof"), description="Prepared models")

    model: str = Field("local", description="`local` or `provider/model`")
    researcher_model: str | None = Field(None, description="Model that words search queries")
    summarizer_model: str | None = Field(None, description="Model that writes research notes")
    teacher_model: str | None = Field(None, description="Model that plans, writes and repairs")
    evaluator_model: str | None = Field(None, description="Model that the judge asks")
    quiz_model: str | None = Field(None, description="Model that writes and solves the quiz")
    api_base: str | None = Field(None, description="Endpoint of the hosted model")
    profile: Literal["auto", "small", "capable"] = Field("auto", description="How a hosted model is given its tasks")
    local_model: str = Field("HuggingFaceTB/SmolLM3-3B", description="Hub id or folder of the embedded model")
    embedding_model: str = Field("sentence-transformers/all-MiniLM-L6-v2", description="Hub id or folder")
    verifier_model: str | None = Field(None, description="Hub id or folder of another entailment model")

    max_repairs: int = Field(2, ge=0, le=10, description="Repairs after the first draft")
    model_retries: int = Field(3, ge=0, description="Retries after a failed or unusable reply")
    max_wait: float = Field(90, ge=0, description="Longest wait before a retry, in seconds")
    timeout: float = Field(180, gt=0, description="Seconds that one hosted request may take")
    max_output_tokens: int = Field(8192, gt=0, description="Longest reply from a hosted model")
    context_tokens: int = Field(24000, ge=2000, description="Longest prompt and reply together")
    batch_size: int = Field(32, gt=0, description="Requests that the embedded model runs at once")

    top_k: int = Field(40, gt=0, description="Passages retrieved from a large source")
    chunk_words: int = Field(150, ge=20, description="Words in an indexed passage")
    chroma_url: str | None = Field(None, description="A Chroma server for the library")
    wikipedia_url: str = Field("https://en.wikipedia.org/w/api.php", description="Keyless search endpoint")
    serper_url: str = Field("https://google.serper.dev/search", description="Serper endpoint")
    fetch_timeout: float = Field(20, gt=0, description="Seconds that fetching one page may take")
    fetch_bytes: int = Field(20_000_000, gt=0, description="Largest page that is fetched")
    private_urls: bool = Field(True, description="Whether a URL source may be a private address; never in the service")
    contact: str | None = Field(None, description="Your e-mail address or URL for the User-Agent, as Wikimedia asks")

    quiz_questions: int = Field(5, ge=1, le=20, description="Questions in a quiz")
    optimize_budget: int = Field(360, ge=40, description="Wordings that `optimize` may ask for")
    queue_size: int = Field(8, ge=1, description="Runs that the service lets wait")
    token: SecretStr | None = Field(None, description="Bearer token of the service")
    otlp_endpoint: str | None = Field(
        None,
        validation_alias=AliasChoices("LESSONPROOF_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"),
        description="Where traces go",
    )
    demo_mode: Literal["accuracy_failure", "jargon_failure"] | None = Field(
        None,
        validation_alias=AliasChoices("LESSONPROOF_DEMO_MODE", "DEMO_MODE"),
        description="Plants a defect in the first draft",
    )

    @field_validator("home", "cache")
    @classmethod
    def absolute(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    def model_for(self, role: ModelRole) -> str:
        return getattr(self, f"{role}_model") or self.model

    def fingerprint(self) -> str:
        return digest(self.model_dump_json(exclude={"home", "cache", "token"}))


def secret(name: str) -> str | None:
    """A provider's key, from the environment or .env. Keys stay out of `Settings`, so no record holds one."""
    return (os.environ.get(name) or dotenv_values(ENV_FILE, encoding=ENV_ENCODING).get(name) or "").strip() or None


def load_settings(**flags: Any) -> Settings:
    """Flags that are None were not given."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        problems = (
            f"LESSONPROOF_{str(problem['loc'][0]).upper().removeprefix('LESSONPROOF_')}: {problem['msg']}"
            for problem in error.errors()
        )
        raise InputError("Bad setting. " + "; ".join(problems)) from None
    except UnicodeDecodeError:
        raise InputError(f"{ENV_FILE} is not UTF-8 text. Save it as UTF-8.") from None

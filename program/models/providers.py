"""The hosted providers: where each is reached, and with which key."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from knowledge.addresses import is_loopback
from program.settings import secret
from signatures.errors import InputError


@dataclass(frozen=True)
class Provider:
    prefix: str
    """DSPy's name for it."""
    url: str
    keys: tuple[str, ...]
    example: str
    self_hosted: bool = False


PROVIDERS = {
    "gemini": Provider(
        "gemini",
        "https://generativelanguage.googleapis.com",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "gemini-flash-lite-latest",
    ),
    "anthropic": Provider("anthropic", "https://api.anthropic.com/v1", ("ANTHROPIC_API_KEY",), "claude-haiku-4-5"),
    "groq": Provider("groq", "https://api.groq.com/openai/v1", ("GROQ_API_KEY",), "openai/gpt-oss-120b"),
    "openai": Provider("openai", "https://api.openai.com/v1", ("OPENAI_API_KEY",), "gpt-5-mini"),
    "ollama": Provider("ollama", "http://localhost:11434/v1", ("OLLAMA_API_KEY",), "llama3.1", self_hosted=True),
    "vllm": Provider("hosted_vllm", "http://localhost:8000/v1", ("VLLM_API_KEY",), "NAME", self_hosted=True),
}
ALIASES = {"ollama_chat": "ollama", "hosted_vllm": "vllm"}


@dataclass(frozen=True)
class Endpoint:
    name: str
    """As the user wrote it: provider/model."""
    provider: Provider
    url: str
    key_name: str
    key: str | None = field(repr=False)

    @property
    def model(self) -> str:
        return self.name.partition("/")[2]

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def on_this_machine(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")


def provider_of(name: str) -> Provider:
    prefix, _, model = name.partition("/")
    provider = PROVIDERS.get(ALIASES.get(prefix, prefix))
    if provider is None or not model.strip():
        raise InputError(
            f"Unknown model {name!r}. Give `local`, or provider/model with one of: {', '.join(PROVIDERS)}. "
            "To embed another model, set LESSONPROOF_LOCAL_MODEL."
        )
    return provider


def endpoint_of(name: str, api_base: str | None) -> Endpoint:
    provider = provider_of(name)
    key_name = next(filter(secret, provider.keys), provider.keys[0])
    key = secret(key_name)
    # Many OpenAI-compatible servers need no key.
    if key is None and not (provider.self_hosted or (api_base and provider.prefix == "openai")):
        raise InputError(f"{name} needs a key. Set {key_name} in the environment or in .env, or use --model local.")
    if key and not (key.isascii() and key.isprintable()):
        raise InputError(f"{key_name} holds a character that no key has. Copy the key again.")
    return Endpoint(name, provider, address(provider, api_base) if api_base else provider.url, key_name, key)


def address(provider: Provider, api_base: str) -> str:
    url = api_base.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        valid = False
    if not valid:
        raise InputError("LESSONPROOF_API_BASE must be an address such as http://localhost:8000/v1, with no password.")
    if provider.prefix == "gemini":
        return url.removesuffix("/v1beta")
    # Ollama and Anthropic are usually given without the version, which their own clients add.
    return url + "/v1" if not parts.path and provider.prefix != "openai" else url


def idle_keys() -> list[str]:
    """How to use each key that lies in the environment."""
    return [
        f"{key} is set but not used. To use it, set LESSONPROOF_MODEL={name}/{provider.example}."
        for name, provider in PROVIDERS.items()
        if not provider.self_hosted and (key := next(filter(secret, provider.keys), None))
    ]

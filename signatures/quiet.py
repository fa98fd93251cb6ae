"""Stops libraries from calling home. Import this before any model library."""

import os
import sys

os.environ.update(
    OPENVINO_TELEMETRY_OPTOUT="1",
    ORT_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    ANONYMIZED_TELEMETRY="False",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
)
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")

# optimum-intel installs torchvision, which nothing here uses and which crashes beside a CPU-only torch.
sys.modules.setdefault("torchvision", None)  # type: ignore[arg-type]

"""Converts an entailment model to OpenVINO. It runs as a process of its own, so a run never holds torch for it."""

import json
import sys
from pathlib import Path

import signatures  # noqa: F401  (keeps the libraries below from calling home)

LABELS = ("entail", "neutral", "contradict")
READ_LAYER = -5
"""The last layers keep little but the verdict. This one still shows what a sentence does."""


def export(model_name: str, folder: Path) -> None:
    """Write model.xml, tokenizer.json and labels.json, the model's output column for each of LABELS."""
    import nncf
    import openvino
    import torch
    from openvino import passes
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(model_name)
    model = AutoModelForSequenceClassification.from_pretrained(model_name, dtype=torch.float32).eval()
    names = [model.config.id2label[n].lower() for n in range(model.config.num_labels)]
    columns = [n for label in LABELS for n, name in enumerate(names) if name.startswith(label)]
    if len(columns) != len(LABELS):
        raise SystemExit(f"its labels are {names}, not entailment, neutral and contradiction")

    class Outputs(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, ids: torch.Tensor, types: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            segments = {"token_type_ids": types} if getattr(model.config, "type_vocab_size", 0) > 1 else {}
            output = self.model(input_ids=ids, output_hidden_states=True, **segments)
            return output.logits, output.hidden_states[READ_LAYER]

    ids = tokenizer("Rain fell all day.", "It rained.", return_tensors="pt")["input_ids"]
    with torch.no_grad():
        graph = openvino.convert_model(Outputs(), example_input=(ids, torch.zeros_like(ids)), input=[[1, -1], [1, -1]])
    # DeBERTa projects its position table in every layer. Folded now, that costs nothing for each pair.
    folding = passes.Manager()
    folding.register_pass(passes.ConstantFolding())
    folding.run_passes(graph)
    # Only the weights are 8-bit: DeBERTa's activations have outliers that 8 bits cannot hold.
    graph = nncf.compress_weights(graph.clone())  # the copy lacks the dead nodes that NNCF trips on
    openvino.save_model(graph, folder / "model.xml", compress_to_fp16=False)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "labels.json").write_text(json.dumps(columns), encoding="utf-8")


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))

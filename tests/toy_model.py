"""Stands in for the weights: a pipeline that repeats its task's source, and an exporter that writes empty files.

Run as a module, it is the real worker process around that pipeline, or a stage of the exporter.
"""

import json
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import openvino_genai as genai
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

STATUS, FINISH = genai.GenerationStatus, genai.GenerationFinishReason


def make_export(folder):
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({letter: number for number, letter in enumerate(letters)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|end|>"])
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps({"max_position_embeddings": 1000}))
    (folder / "openvino_model.xml").touch()
    return folder


class Handle:
    def __init__(self, outputs, status=STATUS.FINISHED):
        self.outputs, self.end, self.status = outputs, status, STATUS.RUNNING

    def get_status(self):
        return self.status

    def cancel(self):
        self.status = STATUS.CANCEL

    def can_read(self):
        return self.status == STATUS.FINISHED and bool(self.outputs)

    def read(self):
        return {0: self.outputs.pop(0)}


class Pipeline:
    chat_template = "/system_override"

    def __init__(self, folder, *options):
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.handles, self.batches = [], []

    def get_tokenizer(self):
        return self

    def apply_chat_template(self, turns, *options, **more):
        return "".join(f"{turn['content']}<|end|>" for turn in turns)

    def output(self, tokens, finish=FINISH.STOP, odds=0.0):
        return SimpleNamespace(generated_ids=tokens, generated_log_probs=[odds], finish_reason=finish)

    def add_request(self, number, prompt, config):
        text = self.tokenizer.decode(prompt.data[0].tolist(), skip_special_tokens=False)
        source = text.split("<|end|>")[-2].removeprefix("Source:")
        tokens = self.tokenizer.encode(source).ids
        if "crash" in source:
            raise RuntimeError("the weights are damaged")
        if config.num_beams > 1:
            outputs = [self.output([token], odds=-1.0 - rank) for rank, token in enumerate(tokens[1:4])]
        else:
            cut = len(tokens) > config.max_new_tokens
            outputs = [self.output(tokens[: config.max_new_tokens], FINISH.LENGTH if cut else FINISH.STOP)]
        ends = {" endless": STATUS.RUNNING, " overflow": STATUS.IGNORED}
        self.handles.append(Handle(outputs, ends.get(source, STATUS.FINISHED)))
        return self.handles[-1]

    def step(self):
        time.sleep(0.001)
        running = [handle for handle in self.handles if handle.status == STATUS.RUNNING]
        self.batches.append(len(running))
        for handle in running:
            handle.status = handle.end


def export(stage, model, scratch):
    trouble = Path(model, "trouble").read_text() if Path(model, "trouble").exists() else ""
    if stage == "compress":
        make_export(Path(scratch, "model"))
        if trouble == "slow":
            sys.stdin.read()
        if trouble == "full":
            sys.exit("No space left on device")


if __name__ == "__main__":
    if sys.argv[1] in ("convert", "compress"):
        export(*sys.argv[1:])
    else:
        from program.models import worker

        genai.ContinuousBatchingPipeline = Pipeline
        worker.main(*sys.argv[1:])

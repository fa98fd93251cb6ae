"""Feeds OpenVINO's continuous-batching pipeline, so that the batch is full and no prefix is computed twice."""

import platform
from dataclasses import dataclass, field, replace
from itertools import accumulate, count
from pathlib import Path
from typing import Any

import numpy as np
import openvino
import openvino_genai as genai

from program.models.chat import Chat, weigh
from program.models.messages import Cancel, Order, Reply

BLOCK = 32
"""Tokens in one block of the prefix cache."""
TOKENS_PER_GB = 25_000
BEAMS = 10
STEP_TOKENS = 1024
REMEMBERED = 10_000
# By default keys are quantised together with their neighbours, which makes odds depend on what ran before.
PROPERTIES: dict[str, Any] = {"KEY_CACHE_QUANT_MODE": "BY_TOKEN"}
if platform.machine().lower() in ("x86_64", "amd64"):
    # These select 8-bit integer kernels, which beat bf16, and odds then come in finer steps.
    PROPERTIES |= {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 128}


@dataclass
class Job:
    order: Order
    prompt: list[int]
    openers: dict[int, str]
    """Set when one step of decoding settles the reply."""
    blocks: list[int]
    """A hash of the prompt up to the end of each whole block."""
    handle: Any = None
    written: list[int] = field(default_factory=list)


class Batch:
    """What runs together depends on the order of requests, never on timing."""

    def __init__(self, folder: Path, size: int, context: int) -> None:
        scheduler = genai.SchedulerConfig()
        scheduler.enable_prefix_caching = True
        scheduler.cache_size = -(-context // TOKENS_PER_GB)
        scheduler.max_num_seqs = size * BEAMS
        scheduler.max_num_batched_tokens = STEP_TOKENS
        self.pipeline = genai.ContinuousBatchingPipeline(folder, scheduler, "CPU", PROPERTIES)
        self.chat = Chat(folder, self.pipeline.get_tokenizer())
        self.size, self.context = size, context
        self.waiting: list[Job] = []
        self.running: list[Job] = []
        self.computed: set[int] = set()
        self.replies: list[Reply] = []
        self.numbers = count()
        self.chosen: dict[int, Reply] = {}
        """A prompt that is wholly cached takes another kernel, with slightly other odds. So none is run twice."""

    @property
    def busy(self) -> bool:
        return bool(self.waiting or self.running or self.replies)

    def take(self, message: Order | Cancel) -> None:
        if isinstance(message, Order):
            self.add(message)
            return
        self.waiting = [job for job in self.waiting if job.order.number != message.number]
        for job in self.running:
            if job.order.number == message.number:
                job.handle.cancel()

    def add(self, order: Order) -> None:
        prompt = self.chat.encode(order)
        if len(prompt) >= self.context:
            # The pipeline would accept it, and answer with nothing.
            self.replies.append(Reply(order.number, "overflow", len(prompt)))
            return
        if known := self.chosen.get(hash((*prompt, *order.choices))):
            self.replies.append(replace(known, number=order.number))
            return
        whole = (tuple(prompt[end - BLOCK : end]) for end in range(BLOCK, len(prompt), BLOCK))
        blocks = list(accumulate(whole, lambda before, block: hash((before, block)), initial=0))[1:]
        self.waiting.append(Job(order, prompt, self.chat.openers(order.choices), blocks))

    def step(self) -> list[Reply]:
        self.admit()
        if self.running:
            self.pipeline.step()
        self.running = [job for job in self.running if not self.collect(job)]
        replies, self.replies = self.replies, []
        if not self.busy:
            self.computed.clear()
        return replies

    def admit(self) -> None:
        """Starts waiting jobs, except one whose next block is being computed for another: it will find it cached."""
        computing = {block for job in self.running for block in job.blocks} - self.computed
        held = []
        for job in self.waiting:
            needed = [block for block in job.blocks if block not in self.computed]
            if len(self.running) >= self.size or (needed and needed[0] in computing):
                held.append(job)
                continue
            tokens = openvino.Tensor(np.array([job.prompt], dtype=np.int64))
            job.handle = self.pipeline.add_request(next(self.numbers), tokens, self.configure(job))
            self.running.append(job)
            computing.update(needed)
        self.waiting = held

    def configure(self, job: Job) -> Any:
        asked, config = job.order, genai.GenerationConfig()
        if job.openers:
            # Beams of one token are the only way to read several log-probabilities.
            config.max_new_tokens = 1
            config.num_beams = config.num_return_sequences = BEAMS
            return config
        config.max_new_tokens = min(asked.max_tokens or self.context, self.context - len(job.prompt))
        if asked.temperature:
            config.do_sample, config.temperature, config.rng_seed = True, asked.temperature, asked.seed
            config.top_k, config.top_p = 40, 0.95
        if asked.pattern:
            config.structured_output_config = genai.StructuredOutputConfig(regex=asked.pattern)
        return config

    def collect(self, job: Job) -> bool:
        """Takes what the last step wrote, and says whether the job has left the batch."""
        if job.handle.get_status() == genai.GenerationStatus.CANCEL:
            return True
        outputs = []
        while job.handle.can_read():
            outputs += job.handle.read().values()
        job.written += [token for output in outputs for token in output.generated_ids]
        if job.written:
            self.computed.update(job.blocks)
        status = job.handle.get_status()
        if status == genai.GenerationStatus.RUNNING:
            return False
        # Any other status means that the cache overflowed, and the text is partial.
        finished = status == genai.GenerationStatus.FINISHED and outputs
        if finished and job.openers:
            self.choose(job, outputs)
        else:
            whole = finished and outputs[-1].finish_reason != genai.GenerationFinishReason.LENGTH
            text = job.order.prefill + self.chat.decode(job.written)
            finish = "stop" if whole else "length"
            self.replies.append(Reply(job.order.number, finish, len(job.prompt), len(job.written), text))
        return True

    def choose(self, job: Job, beams: list[Any]) -> None:
        likeliest = {beam.generated_ids[0]: beam.generated_log_probs[0] for beam in beams if beam.generated_ids}
        if odds := weigh(job.openers, likeliest):
            reply = Reply(job.order.number, "stop", len(job.prompt), 1, max(odds, key=odds.__getitem__), odds)
            if len(self.chosen) >= REMEMBERED:
                del self.chosen[next(iter(self.chosen))]
            self.chosen[hash((*job.prompt, *job.order.choices))] = reply
            self.replies.append(reply)
        else:
            # The model wants to say something else first. Its pattern will hold it to the choices.
            self.waiting.append(Job(job.order, job.prompt, {}, job.blocks))

"""Decides whether a statement follows from the evidence that it cites."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from knowledge.embedding import Embedder
from knowledge.sentences import split_sentences
from program.checks.text import Sentence
from program.proof.evidence import LEANS_BACK, MYTH, asserted
from program.proof.passages import Passages
from program.proof.rules import NEGATIONS, find_fault
from program.proof.swaps import best_swap
from program.proof.uncited import Uncited
from program.proof.verifier import DEFAULT_MODEL, Pair, Scores, Verifier, margin
from program.proof.words import content, join, tokens
from program.settings import Settings
from signatures.checks import Finding
from signatures.lesson import Kind
from signatures.patterns import Pattern
from signatures.sources import Span

ENTAILED = 0.8
# The verifier skims a sentence with many words of its own, so there it must be surer.
FREELY_WORDED, ENTAILED_IF_FREE = 6, 0.98
# The exchanged sentence must follow better by this much. The more its word order matches the source's, the less.
SWAP_LEAD, SWAP_SLOPE, PLAIN_SWAP = 1.0, 0.5, 3


@dataclass(frozen=True)
class Proof:
    proved: bool
    score: float
    """The probability of entailment; 0 when code found a fault."""
    pattern: Pattern | None = None
    reason: str = ""


class Prover:
    def __init__(self, settings: Settings, embedder: Embedder) -> None:
        self.embedder = embedder
        self.verifier = Verifier(settings.verifier_model, settings.cache)
        self.reader = Verifier(None, settings.cache) if self.verifier.model_name != DEFAULT_MODEL else self.verifier
        """Weights on inner states fit the default model alone."""
        self._last: Passages | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> "Prover":
        # DSPy's optimizers copy the modules that hold one.
        return self

    def entail(self, pairs: Sequence[Pair]) -> Scores:
        """For each (premise, hypothesis), the probabilities of entailment, neutral and contradiction."""
        return np.exp(self.verifier.log_odds(pairs))

    def prove(self, claims: Sequence[tuple[str, Sequence[str]]]) -> list[Proof]:
        """For each (statement, its evidence texts), whether it follows from them, qualifiers included."""
        wholes = [(_premise(statement, evidence), " ".join(statement.split())) for statement, evidence in claims]
        by_code = {whole: _by_code(*whole) for whole in wholes}
        parts = {whole: list(_sentences(*whole)) for whole, proof in by_code.items() if not proof}
        proofs = self._entailed([pair for pairs in parts.values() for pair in pairs])
        # A statement is as sound as its weakest sentence.
        return [
            by_code[whole] or min((proofs[pair] for pair in parts[whole]), key=lambda p: (p.proved, p.score))
            for whole in wholes
        ]

    def _entailed(self, pairs: list[Pair]) -> dict[Pair, Proof]:
        scores = dict(zip(pairs, self.verifier.log_odds(pairs), strict=True))
        proofs = {pair: _by_entailment(*pair, score) for pair, score in scores.items()}
        # A statement that failed already is tested only where a swap is plain, to name its fault.
        found = ((pair, best_swap(pair[1], pair[0])) for pair in scores)
        swaps = {pair: swap for pair, swap in found if swap and (proofs[pair].proved or swap.gain > PLAIN_SWAP)}
        swapped = self.verifier.log_odds([(pair[0], swap.text) for pair, swap in swaps.items()])
        for (pair, swap), score in zip(swaps.items(), swapped, strict=True):
            lead = SWAP_LEAD - SWAP_SLOPE * max(0, swap.gain - PLAIN_SWAP)
            if np.exp(score[0]) >= ENTAILED and margin(score) > margin(scores[pair]) + lead:
                reason = f"'{swap.first}' and '{swap.second}' have changed places."
                proofs[pair] = Proof(False, 0.0, Pattern.SWAPPED_TERMS, reason)
        return proofs

    def unsupported(self, texts: Sequence[str], kind: Kind, spans: Sequence[Span]) -> list[Finding | None]:
        """For each uncited statement, a finding if the sources refute it or it makes a new claim about the topic."""
        findings = []
        for text in texts:
            sentences = [Sentence(sentence, 1) for sentence in split_sentences(text)]
            found = Uncited(sentences, dict.fromkeys(sentences, kind), spans, self).findings()
            findings.append(next((found[s].model_copy(update={"line": None}) for s in sentences if s in found), None))
        return findings

    def passages(self, spans: Sequence[Span]) -> Passages:
        """Remembers the last sources, since a run asks about the same ones many times."""
        last = self._last
        if not last or last.spans != spans:
            last = self._last = Passages(spans, self.embedder)
        return last


def _premise(statement: str, evidence: Sequence[str]) -> str:
    """A misconception bears out only a statement that reports it as one, or denies it."""
    reports = MYTH.search(statement) or NEGATIONS & set(tokens(statement))
    return join(list(evidence) if reports else asserted(evidence))


def _sentences(premise: str, statement: str) -> Iterator[Pair]:
    """One wrong sentence hides among right ones, so each is tested alone, after any that it points back to."""
    sentences = split_sentences(statement) or [statement]
    for before, sentence in zip(["", *sentences], sentences, strict=False):
        yield join([premise, before]) if LEANS_BACK.match(sentence) else premise, sentence


def _by_code(premise: str, statement: str) -> Proof | None:
    if not premise or not tokens(statement):
        return Proof(False, 0.0, Pattern.ADDED_CLAIM, "The cited passage does not assert this.")
    if f". {statement} " in f". {premise} ":
        return Proof(True, 1.0)
    fault = find_fault(statement, premise)
    return Proof(False, 0.0, *fault) if fault else None


def _by_entailment(premise: str, sentence: str, score: Scores) -> Proof:
    entailed, neutral, contradicted = np.exp(score).tolist()
    own = set(content(sentence)) - set(content(premise))
    if entailed >= (ENTAILED_IF_FREE if len(own) >= FREELY_WORDED else ENTAILED):
        return Proof(True, entailed)
    if contradicted > neutral:
        return Proof(False, entailed, Pattern.CONTRADICTED, "The cited passage says something different.")
    return Proof(False, entailed, Pattern.ADDED_CLAIM, "The cited passage does not say all of this.")

"""The rule for a statement without a citation: the sources must not refute it, and it may claim nothing new."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from program.checks.parts import sentence_scores
from program.checks.passages import Passage
from program.checks.text import Sentence
from program.proof.arithmetic import wrong_sum
from program.proof.doubts import Doubt, fitted
from program.proof.evidence import MYTH
from program.proof.novelty import Novelty, count_stems, doubt_new, find_novelty
from program.proof.passages import Match
from program.proof.refutation import close_pairs, doubt_refuted
from program.proof.roles import Role, find_roles
from program.proof.rules import Fault
from program.proof.verifier import margin
from program.proof.words import content
from signatures.checks import Finding
from signatures.lesson import Kind
from signatures.patterns import Pattern
from signatures.sources import Span

if TYPE_CHECKING:
    from program.proof.prover import Prover

# Only a sentence that keeps this much of one passage's wording is worth trying to prove from it.
_CLOSE = 0.7
_GOES_ON = re.compile(r"(?:then|now|in that case|it|they|(?:\w+ of )?th(?:is|ese|em))\b", re.IGNORECASE)


class Uncited:
    """The uncited sentences of one lesson. `kinds` names them, each with the label that its writer gave it, if any."""

    def __init__(
        self, lesson: Sequence[Sentence], kinds: Mapping[Sentence, Kind | None], spans: Sequence[Span], prover: "Prover"
    ) -> None:
        self.prover, self.sentences = prover, list(kinds)
        self.passages = prover.passages(spans)
        prose = self._prose = [sentence for sentence in lesson if sentence.kind != "code"]
        roles = find_roles(prose, kinds, self.passages.counts)
        self.roles: dict[Sentence, Role] = {s: role for s, role in zip(prose, roles, strict=True) if s in kinds}
        stating = [
            s for s, role in self.roles.items() if role not in ("analogy", "story", "aside") and not MYTH.search(s.text)
        ]
        self.matches: dict[Sentence, Match] = dict(
            zip(stating, self.passages.match([s.text for s in stating]), strict=True)
        )
        self._stems = count_stems([sentence.text for sentence in prose])

    def findings(self, new_claims: bool = True) -> dict[Sentence, Finding]:
        doubts = [*(self.novel() if new_claims else ()), *self.opposed()]
        upheld = {s: _finding(s, doubt.fault, doubt.evidence) for s, doubt in doubts if doubt.upheld(fitted())}
        return upheld | self.miscalculated()

    def miscalculated(self) -> dict[Sentence, Finding]:
        """Wrong sums, and formulas and commands that are not the sources'."""
        found = {}
        for sentence in self.sentences:
            is_code = sentence.kind == "code"
            sums = sentence.text.splitlines() if is_code else [sentence.text]
            # What the source itself shows, such as a program's own arithmetic, is not the lesson's mistake.
            faults = [wrong_sum(line) for line in sums if " ".join(line.split()) not in self.passages.whole]
            if fault := next(filter(None, faults), None) or self.passages.methods.fault(sentence.text, is_code):
                found[sentence] = _finding(sentence, fault, "")
        return found

    def opposed(self) -> list[tuple[Sentence, Doubt]]:
        # "They give it 3 minutes" and "Then it doubles" are true or false only with the sentence before.
        joined = {
            second: f"{first.text} {second.text}"
            for first, second in pairwise(self._prose)
            if second in self.matches and first.block == second.block and _GOES_ON.match(second.text)
        }
        matches = self.matches | dict(zip(joined, self.passages.match(list(joined.values())), strict=True))
        tests = {s: (joined.get(s, s.text), self.roles[s], match) for s, match in matches.items()}
        # All at once first, which keeps every core busy.
        self.prover.entail([pair for test in tests.values() for pair in close_pairs(*test)])
        return [(s, doubt) for s, test in tests.items() if (doubt := doubt_refuted(*test, self.passages, self.prover))]

    def novel(self) -> list[tuple[Sentence, Doubt]]:
        claims = [sentence for sentence in self.matches if self.roles[sentence] in ("claim", "gloss")]
        found = {s: find_novelty(s.text, self.matches[s], self._stems, self.passages) for s in claims}
        novel = {sentence: news for sentence, news in found.items() if news.worth_testing}
        pairs = [(self.matches[sentence].premise, sentence.text) for sentence in novel]
        margins, states = margin(self.prover.verifier.log_odds(pairs)), self.prover.reader.impressions(pairs)
        return [
            (
                sentence,
                doubt_new(
                    news, self.roles[sentence], self.matches[sentence], float(odds), state, self._told(news, sentence)
                ),
            )
            for (sentence, news), odds, state in zip(novel.items(), margins, states, strict=True)
        ]

    def _told(self, novelty: Novelty, sentence: Sentence) -> float:
        """A dry example has no named person to give it away, so a new number is read in its paragraph."""
        if not novelty.numbers:
            return 0.0
        paragraph = Passage(tuple(other for other in self._prose if other.block == sentence.block))
        (scores,) = sentence_scores(self.prover.reader, [paragraph], "its subject", "case")
        return float(scores[paragraph.sentences.index(sentence)])

    def proved(self) -> set[Sentence]:
        """Those that would pass the cited rule if they cited the closest passage."""
        close = {
            sentence: match.closest
            for sentence, match in self.matches.items()
            if not sentence.background and len(words := set(content(sentence.text))) > 1
            if len(words & set(content(match.closest))) >= _CLOSE * len(words)
        }
        proofs = self.prover.prove([(sentence.text, [passage]) for sentence, passage in close.items()])
        return {sentence for sentence, proof in zip(close, proofs, strict=True) if proof.proved}


def _finding(sentence: Sentence, fault: Fault, evidence: str) -> Finding:
    fixes = {
        Pattern.WRONG_ARITHMETIC: "Correct the sum, and whatever follows from its result.",
        Pattern.ADDED_CLAIM: "Remove it, or add a source that says it.",
    }
    return Finding(
        quote=sentence.text,
        line=sentence.line,
        reason=fault.reason,
        fix=fixes.get(fault.pattern, "Say what the source says, or remove the sentence."),
        pattern=fault.pattern,
        evidence=evidence,
    )

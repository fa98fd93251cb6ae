"""C1: accuracy and grounding."""

from program.checks.text import LessonText
from program.models.runner import Runner
from program.proof.evidence import Sources
from program.proof.prover import Prover
from signatures.checks import Case, Check, Finding


def check_accuracy(case: Case, text: LessonText, prover: Prover, runner: Runner) -> tuple[Check, list[str]]:
    """The check, and the ids of the case's statements that were proved."""
    if not case.spans:
        return Check.not_run("C1", "No sources were given."), []
    prover.verifier.load(runner.emit)
    sources, by_id = Sources(case.spans), {span.id: span for span in case.spans}
    cited = [s for s in case.statements if s.cites and text.locate(s.text)]
    proofs = prover.prove(
        [(s.text, sources.evidence([by_id[c.span] for c in s.cites if c.span in by_id])) for s in cited]
    )
    findings = [
        Finding(quote=s.text, reason=p.reason, fix="Say what the source says.", pattern=p.pattern, statement=s.id)
        for s, p in zip(cited, proofs, strict=True)
        if not p.proved
    ]
    return Check.of("C1", findings), [s.id for s, p in zip(cited, proofs, strict=True) if p.proved]

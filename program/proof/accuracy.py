"""C1: cited statements must follow from what they cite; uncited ones may neither be refuted nor claim anything new."""

from itertools import accumulate

from program.checks.text import LessonText
from program.models.runner import Runner
from program.proof.citations import Citations, Claim, quoted_spans
from program.proof.evidence import Sources
from program.proof.prover import Proof, Prover
from program.proof.uncited import Uncited
from program.proof.words import content
from signatures.checks import Case, Check, Finding
from signatures.patterns import Pattern
from signatures.sources import Span

_MOST_SPANS = 4


def check_accuracy(case: Case, text: LessonText, prover: Prover, runner: Runner) -> tuple[Check, list[str]]:
    """The check, and the ids of the case's statements that were proved."""
    spans = case.spans or quoted_spans(case.statements)
    if not spans:
        return Check.not_run("C1", "No sources were given, so nothing was checked against them."), []
    prover.verifier.load(runner.emit)
    citations = Citations(text, case.statements, spans)
    claims = citations.claims()
    cited = [claim for claim in claims if claim.cited]
    outcomes = dict(zip(cited, _prove(cited, Sources(spans), prover), strict=True))
    findings = [finding for finding in outcomes.values() if finding]
    proved = {claim for claim, finding in outcomes.items() if not finding}

    owners = {sentence: claim for claim in claims if not claim.cited for sentence in claim.sentences}
    kinds = {sentence: claim.statement.kind if claim.statement else None for sentence, claim in owners.items()}
    uncited = Uncited(text.sentences, kinds, spans, prover)
    # A few quotes cannot show that the sources lack something.
    faults = uncited.findings(new_claims=bool(case.spans))
    findings += [finding.model_copy(update={"statement": _id(owners[s])}) for s, finding in faults.items()]
    if not cited:
        proved = {owners[sentence] for sentence in uncited.proved() if sentence not in faults and not kinds[sentence]}

    broken = {mark for claim in cited if claim.broken for mark in claim.sentences[-1].marks}
    findings += citations.bad_entries(reported=broken)
    findings.sort(key=lambda finding: finding.line or 0)
    check = Check.of("C1", findings, _note(claims, proved, findings, quotes_only=not case.spans))
    check.proved, check.unproved = len(proved), [claim.text for claim in claims if claim not in proved]
    doubted = {_id(claim) for claim in claims if claim not in proved}
    return check, list(dict.fromkeys(_id(claim) for claim in claims if _id(claim) and _id(claim) not in doubted))


def _prove(claims: list[Claim], sources: Sources, prover: Prover) -> list[Finding | None]:
    """A claim is proved if it follows from any one reading of its citation."""
    readings = {claim: _readings(claim, prover) for claim in claims if not claim.broken and not _is_code(claim)}
    proofs: dict[Claim, tuple[Proof, list[Span]]] = {}
    for turn in range(max(map(len, readings.values()), default=0)):
        tried = {
            claim: spans[turn]
            for claim, spans in readings.items()
            if turn < len(spans) and not (claim in proofs and proofs[claim][0].proved)
        }
        results = prover.prove([(claim.text, sources.evidence(spans)) for claim, spans in tried.items()])
        for (claim, spans), proof in zip(tried.items(), results, strict=True):
            if proof.proved or not turn:
                proofs[claim] = proof, spans

    findings: list[Finding | None] = []
    for claim in claims:
        if claim.broken:
            fix = "Cite a passage that the sources hold, or remove the statement."
            findings.append(_finding(claim, Pattern.BAD_CITATION, claim.broken, fix, []))
        elif _is_code(claim):
            reason, fix = "This differs from the code, formula or table that it cites.", "Copy it exactly."
            findings.append(
                None if _is_copied(claim) else _finding(claim, Pattern.CHANGED_NAME, reason, fix, claim.spans)
            )
        else:
            proof, spans = proofs[claim]
            fix = "Say only what the cited passage says, or remove the statement."
            findings.append(None if proof.proved else _finding(claim, proof.pattern, proof.reason, fix, spans))
    return findings


def _readings(claim: Claim, prover: Prover) -> list[list[Span]]:
    """A mark names a line or a page, which may hold many spans: these are the likeliest choices among them."""
    if claim.exact or len(claim.spans) == 1:
        return [claim.spans]
    vectors = prover.embedder.encode([claim.text, *(span.text for span in claim.spans)])
    alike = dict(zip(claim.spans, (vectors[1:] @ vectors[0]).round(3).tolist(), strict=True))
    missing, total = set(content(claim.text)), len(set(content(claim.text))) or 1
    chosen: list[Span] = []
    needed = 1
    while len(chosen) < min(_MOST_SPANS, len(claim.spans)):
        gains = {span: len(missing & set(content(span.text))) for span in claim.spans if span not in chosen}
        chosen.append(max(gains, key=lambda span: gains[span] / total + alike[span] / 2))
        missing -= set(content(chosen[-1].text))
        needed = len(chosen) if gains[chosen[-1]] > 1 else needed
    return [chosen[:size] for size in dict.fromkeys([needed, *range(1, len(chosen) + 1)])]


def _is_code(claim: Claim) -> bool:
    return claim.sentences[0].kind == "code"


def _is_copied(claim: Claim) -> bool:
    """Whether a block is one of its spans, or several in a row, line for line."""
    blocks = [_lines(span.text) for span in claim.spans]
    # A formula may be shown without the full stop of the sentence that it ended.
    formulas = [_lines(span.text.rstrip(".,")) for span in claim.spans if span.kind == "formula"]
    copy = _lines(claim.text)
    return copy in formulas or any(copy in accumulate(blocks[start:]) for start in range(len(blocks)))


def _lines(code: str) -> list[str]:
    return [line.rstrip() for line in code.expandtabs(4).splitlines() if line.strip()]


def _id(claim: Claim) -> str:
    return claim.statement.id if claim.statement else ""


def _finding(claim: Claim, pattern: Pattern | None, reason: str, fix: str, spans: list[Span]) -> Finding:
    return Finding(
        quote=claim.text,
        line=claim.sentences[0].line,
        reason=reason,
        fix=fix,
        pattern=pattern,
        evidence=" ".join(span.text for span in spans[:_MOST_SPANS]),
        statement=_id(claim),
    )


def _note(claims: list[Claim], proved: set[Claim], findings: list[Finding], quotes_only: bool) -> str:
    cited = [claim for claim in claims if claim.cited]
    faulted = {finding.quote for finding in findings}
    rest = [c for c in claims if c not in proved and not c.cited and not faulted & {s.text for s in c.sentences}]
    parts = [f"{len(proved)} of {len(claims)} statements proved"]
    parts += [f" ({len(proved.intersection(cited))} of {len(cited)} that carry a citation)"] if cited else []
    parts += [f"; {len(rest)} uncited were not refuted, which is no proof"] if rest else []
    parts += ["; checked against the recorded quotes, not the sources"] if quotes_only else []
    return "".join(parts) + "."

"""A user's own claims, before the judge."""

import numbers
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic

import sympy as sp

from verify.claims import relations
from verify.claims.claimfile import as_claim, read_ledger
from verify.claims.models import statement_of
from verify.claims.relations import RelationLike
from verify.deadline import OutOfTime, within
from verify.errors import InputError, TwoReadings, Undecided
from verify.exclusion import exclusive
from verify.formulas.values import Value, exact, with_exact_decimals
from verify.judge.claim import Claim, Judgement, Suggestion, Witness
from verify.judge.definitions import read_definitions, variable_name
from verify.judge.judge import DEFAULT_SECONDS, Options, judge
from verify.numerics.quantity import DEFAULT_DIGITS, Quantity
from verify.runs.progress import tracked


def _idle_options(claim: Claim, seconds: float) -> list[str]:
    """A message for each option without effect. Reading the laws can be slow, so it is timed."""
    try:
        return within(seconds, statement_of(claim).idle_options)
    except OutOfTime:
        raise Undecided(f"it was not read within {seconds:g} s") from None


@exclusive
def _suggestions(claim: Claim, witness: Witness, options: Options) -> tuple[Suggestion, ...]:
    from verify.judge.advice import suggestions

    return suggestions(statement_of(claim), witness, options)


def _judged(claim: Claim, options: Options, spent: float = 0) -> Judgement:
    found = judge(statement_of(claim), options, spent=spent)
    if found.verdict != "refuted" or found.witness is None or found.correction:
        return found
    return replace(found, adviser=partial(_suggestions, claim, found.witness, options))


def _typed(value: Value, whole: Collection[str]) -> str:
    if not isinstance(value, sp.Expr | Quantity):
        return str(value)
    formula = exact(value) if isinstance(value, Quantity) else with_exact_decimals(value)
    return relations.formula_text(formula, whole)


def check(
    statement: RelationLike,
    *,
    field: str | None = None,
    noise: str | None = None,
    diagonal: str | None = None,
    assume: RelationLike | Sequence[RelationLike] = (),
    integers: str | Sequence[str] = (),
    set: Mapping[str, Value] | None = None,
    let: str | Sequence[str] = (),
    digits: int = DEFAULT_DIGITS,
    seed: int = 0,
    time: float = DEFAULT_SECONDS,
    prove: bool = False,
) -> Judgement:
    """Judge an equation or inequality, for all values of its free symbols that meet the assumptions.

    `let` defines names, functions and random variables, as in "H(x) = x^2/2" or "z ~ normal(0, 1)".
    The result is true only if the claim holds, and with `prove` only if it is proved.
    After `time` seconds it is inconclusive. The symbols of a SymPy relation keep their signs, and are
    whole if they are integers.

    >>> check("G = pi^4/4", noise="sech").witness.pattern
    'the right side is 8 times the left'
    """
    options, started = Options(digits, seed, time, prove), monotonic()
    given = list(assume) if isinstance(assume, list | tuple) else [assume]
    values = set or {}
    inputs = [statement, *given, *values.values()]
    signs, implied = relations.assumptions(inputs)
    declared = [*(integers if isinstance(integers, list | tuple) else [integers]), *implied]
    declared = [str(name) if isinstance(name, sp.Symbol) else name for name in declared if name]
    whole = {variable_name(name) for name in declared if isinstance(name, str)}
    entry = {
        "statement": relations.as_text(statement, whole),
        "field": field,
        "noise": noise,
        "diagonal": diagonal,
        "assume": [*(relations.as_text(each, whole) for each in given), *signs],
        "integers": declared,
        "let": let,
        "set": {str(name): _typed(value, whole) for name, value in values.items()},
    }
    claim = as_claim({key: value for key, value in entry.items() if value is not None}, "claim")
    relations.check_definitions(inputs, read_definitions(claim.let, claim.set))
    formulas = {str(n): sp.S(v) for n, v in values.items() if isinstance(v, sp.Expr | numbers.Real)}
    relations.check_values(inputs, formulas, whole)
    try:
        if idle := _idle_options(claim, time):
            raise InputError("; ".join(idle))
    except Undecided as failure:
        return Judgement(claim, "inconclusive", str(failure))
    return _judged(claim, options, spent=monotonic() - started)


def check_file(
    path: str | Path,
    *,
    digits: int = DEFAULT_DIGITS,
    seed: int = 0,
    time: float = DEFAULT_SECONDS,
    prove: bool = False,
) -> list[Judgement]:
    """Judge each claim of a TOML file, in at most `time` seconds each. All are read before any is judged."""
    options, claims = Options(digits, seed, time, prove), read_ledger(Path(path)).claims
    notes: dict[str, list[str]] = {}
    judgements: dict[str, Judgement] = {}
    try:
        # A key without effect, or a name with two readings, must not keep a whole file from opening.
        for claim in claims:
            try:
                notes[claim.id] = _idle_options(claim, time)
            except (TwoReadings, Undecided) as failure:
                judgements[claim.id] = Judgement(
                    claim, "inconclusive", str(failure).splitlines()[0]
                )
        for claim in tracked([claim for claim in claims if claim.id in notes], "Judging"):
            judgements[claim.id] = replace(_judged(claim, options), notes=tuple(notes[claim.id]))
    except InputError as error:
        raise InputError(f"{path}, claim {claim.id!r}: {error}") from None
    return [judgements[claim.id] for claim in claims]

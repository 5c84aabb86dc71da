"""A user's own claims, before the same judge."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from verify.claims.claim import Judgement
from verify.claims.claimfile import as_claim, read_ledger
from verify.claims.judge import judge
from verify.claims.statement import Statement
from verify.errors import InputError
from verify.formulas.values import Value
from verify.numerics.quantity import DEFAULT_DIGITS
from verify.runs.progress import tracked


def check(
    statement: str,
    *,
    field: str | None = None,
    noise: str | None = None,
    assume: str | Sequence[str] = (),
    integers: str | Sequence[str] = (),
    set: Mapping[str, Value] | None = None,
    digits: int = DEFAULT_DIGITS,
    seed: int = 0,
) -> Judgement:
    """Judge an equation or inequality, for all values of its free symbols that meet the assumptions.

    >>> check("G = pi^4/4", noise="sech").witness.pattern
    'the right side is 8 times the left'
    """
    values = {name: str(value) for name, value in (set or {}).items()}
    entry = {
        "statement": statement,
        "field": field,
        "noise": noise,
        "assume": assume,
        "integers": integers,
        "set": values,
    }
    claim = as_claim({key: value for key, value in entry.items() if value is not None}, "claim")
    return judge(claim, digits, seed=seed, cross_check=False)


def check_file(path: str | Path, *, digits: int = DEFAULT_DIGITS, seed: int = 0) -> list[Judgement]:
    """Judge each claim of a TOML file. All are read before any is judged."""
    claims, judgements = read_ledger(Path(path)).claims, []
    try:
        for claim in claims:
            _ = Statement(claim).sides
        for claim in tracked(claims, "Judging"):
            judgements.append(judge(claim, digits, seed=seed, cross_check=False))
    except InputError as error:
        raise InputError(f"{path}, claim {claim.id!r}: {error}") from None
    return judgements

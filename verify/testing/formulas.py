"""An assertion about a formula."""

from collections.abc import Mapping, Sequence

from verify.claims.check import check
from verify.exclusion import exclusive
from verify.formulas.values import Value
from verify.judge.judge import DEFAULT_SECONDS
from verify.report.verdicts import block


@exclusive
def assert_formula(
    statement: str,
    *,
    field: str | None = None,
    noise: str | None = None,
    diagonal: str | None = None,
    assume: str | Sequence[str] = (),
    integers: str | Sequence[str] = (),
    set: Mapping[str, Value] | None = None,
    let: str | Sequence[str] = (),
    time: float = DEFAULT_SECONDS,
    prove: bool = False,
) -> None:
    """Fail unless `verify.check` finds it proved or, unless `prove` is set, supported.

    >>> assert_formula("F = pi^2/8", noise="sech")
    """
    __tracebackhide__ = True
    judgement = check(
        statement,
        field=field,
        noise=noise,
        diagonal=diagonal,
        assume=assume,
        integers=integers,
        set=set,
        let=let,
        time=time,
        prove=prove,
    )
    if not judgement.holds:
        raise AssertionError(block(judgement, is_audit=False))

"""Exact values at growing sizes, beside the derived limit and the printed one."""

from dataclasses import replace

from matplotlib.figure import Figure

from verify.claims.claimfile import as_claim
from verify.claims.models import statement_of
from verify.errors import InputError, NoValue
from verify.formulas.values import Settings, Value
from verify.judge.claim import Claim
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.evaluation.observables import site_of
from verify.judge.judge import Options, judge
from verify.judge.model import Observable
from verify.judge.routes import approach
from verify.judge.writing import from_sympy
from verify.laws.reading import read_number
from verify.numerics.quantity import rounded_text
from verify.papers.ledger import CLAIMS, selected
from verify.report.figures.style import BLUE, RED, label, legend, panels, plain
from verify.syntax.tree import Call, Name

_SPINS = [10**k for k in range(1, 13)]
"""The numbers of spins n that are plotted for a field."""
_ROWS = [2**k for k in range(2, 16)]
"""The matrix sizes N that are plotted for a noise."""
_EVALUATOR = Evaluator(128)


def _of_paper(identifier: str) -> tuple[Claim, str, Value | None]:
    """The claim, with the law and the θ or ω at which the audit takes its second route."""
    claim = CLAIMS.get(identifier) or selected([identifier])[0]
    route = judge(
        statement_of(replace(claim, correction=None)), Options(cross_checks=True)
    ).second_route
    if route is None:
        raise InputError(
            f"{claim.id} is not about a limit of exact values; try hlf/eq-13 or cll/eq-14"
        )
    return claim, route.at["law"], route.at.get("theta", route.at.get("omega"))


def plot_convergence(
    claim: str,
    *,
    field: str | None = None,
    noise: str | None = None,
    theta: Value | None = None,
    snr: Value | None = None,
    set: Settings = None,
) -> Figure:
    """For a claim's id, such as "hlf/eq-13"; or, with a law, for "V_tau" or for "rho = your formula"."""
    law, usual, identifier, is_field = field or noise, None, "", bool(field)
    text = claim if "=" in claim else f"{claim} = {claim}"
    shared: tuple[str, ...] = ()
    own_definitions: tuple[str, ...] = ()
    if law is None or claim in CLAIMS:
        printed_claim, own, usual = _of_paper(claim)
        text, identifier, is_field = (
            printed_claim.statement,
            printed_claim.id,
            bool(printed_claim.field),
        )
        shared, own_definitions = printed_claim.shared, printed_claim.let
        if (noise if is_field else field) is not None:
            raise InputError(f"{claim} is about the other model")
        law = law or own
    values = {name: str(value) for name, value in (set or {}).items()}
    entry = {"statement": text, "set": values, "field" if is_field else "noise": law}
    plotted = as_claim(entry | ({"noise": noise} if field and noise else {}), "")
    statement = statement_of(replace(plotted, shared=shared, let=own_definitions))
    model, relation = statement.model, statement.problem(law).relations[0]
    assert model is not None
    sides = [relation.left, relation.right]
    limits = [
        s for s in sides if isinstance(s, Call) and isinstance(s.head, Observable) and s.head.route
    ]
    if not limits:
        names = (name for name, observable in model.observables.items() if observable.route)
        raise InputError(f"one side must be one of {', '.join(names)}")
    is_reversed = limits[0] is not sides[0]
    option, given_control = ("theta", theta) if is_field else ("snr", snr)
    name, variable = str(limits[0].head), Name(model.control)
    for other, value in (("theta", theta), ("snr", snr)):
        if value is not None and not (variable in relation.free and other == option):
            raise InputError(f"{name} does not depend on {other}")
    control = (
        (usual if given_control is None else given_control) if variable in relation.free else None
    )
    if control is None and variable in relation.free:
        raise InputError(f"{name} needs a value of {option}")
    if unset := relation.free - {variable}:
        raise InputError(f"set a value for {', '.join(sorted(n.name for n in unset))}")
    if control is not None:
        relation = relation.at({variable: from_sympy(read_number(option, control, set))})
    constant, other_side = (relation.left, relation.right)[:: -1 if is_reversed else 1]
    assert isinstance(constant, Call)
    assert isinstance(constant.head, Observable)
    try:
        derived, printed = (_EVALUATOR(side).ball for side in (constant, other_side))
    except NoValue:
        raise InputError("a side of the claim has no value here") from None
    sequence = approach(constant.head, site_of(_EVALUATOR, constant)[0])
    if sequence is None or not (derived + printed).is_finite():
        raise InputError(
            f"{name} is not a finite limit of exact values here; for a field, those need two atoms"
        )

    sizes = _SPINS if is_field else _ROWS
    found = [sequence.estimate(size) for size in sizes]
    figure, (axes,) = panels()
    axes.semilogx(sizes, found, "o-", color=BLUE, label="exact, at finite size")
    lines = [("derived limit", derived, "black", "-")]
    if relation.right != relation.left:
        lines.append(("printed" if identifier else "claimed", printed, RED, "--"))
    for text, value, colour, dash in lines:
        digits = rounded_text(value, 6)
        axes.axhline(
            float(value), color=colour, linestyle=dash, linewidth=1, label=f"{text}: {digits}"
        )
    if min(*found, float(derived), float(printed)) > 0 and not 0.05 < float(printed / derived) < 20:
        axes.set_yscale("log")
    where = "" if control is None else f", {option} = {control}"
    title = plain(f"{identifier or ('Field' if is_field else 'Noise')}: {law}{where}")
    size = "number of spins $n$" if is_field else "size of the matrix $N$"
    label(axes, title, size, f"${constant.head.label}$")
    legend(figure, 3)
    return figure

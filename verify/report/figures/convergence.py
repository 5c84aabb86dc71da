"""Exact values at growing sizes, beside the derived limit and the printed one."""

from matplotlib.figure import Figure

from verify.claims.claimfile import as_claim
from verify.claims.evaluation import Point
from verify.claims.judge import judge
from verify.claims.ledger import CLAIMS, selected
from verify.claims.limits import APPROACHES, approach
from verify.claims.models import FIELD
from verify.claims.statement import Statement
from verify.claims.substitution import Undefined
from verify.errors import InputError
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.formulas.values import Settings, Value
from verify.laws.adapters import as_definite_law
from verify.laws.reading import read_number
from verify.numerics.quantity import rounded_text
from verify.report.figures.style import BLUE, RED, label, legend, panels, plain

_SPINS = [10**k for k in range(1, 13)]
_ROWS = [2**k for k in range(2, 16)]


def _of_paper(identifier: str) -> tuple[Statement, str, Value | None]:
    """The claim, with the law and the θ or ω at which the audit takes its second route."""
    claim = CLAIMS.get(identifier) or selected([identifier])[0]
    route = judge(claim).second_route
    if route is None:
        raise InputError(
            f"{claim.id} is not about a limit of exact values; try hlf/eq-13 or cll/eq-14"
        )
    return Statement(claim), route.at["law"], route.at.get("theta", route.at.get("omega"))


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
    law, usual = field or noise, None
    if law is None or claim in CLAIMS:
        statement, own, usual = _of_paper(claim)
        if (noise if statement.model is FIELD else field) is not None:
            raise InputError(f"{claim} is about the other model")
        law = law or own
    else:
        text = claim if "=" in claim else f"{claim} = {claim}"
        values = {name: str(value) for name, value in (set or {}).items()}
        given = {kind: law for kind, law in (("field", field), ("noise", noise)) if law}
        statement = Statement(as_claim({"statement": text, "set": values, **given}, ""))
    relation, model = statement.relations[0], statement.model
    name = str(relation.left)
    if model is None or name not in APPROACHES or name not in model.names:
        raise InputError(f"the left side must be one of {', '.join(APPROACHES)}")
    option, given_control = ("theta", theta) if model is FIELD else ("snr", snr)
    is_controlled = name in model.controlled or relation.right.has(model.control)
    for other, value in (("theta", theta), ("snr", snr)):
        if value is not None and not (is_controlled and other == option):
            raise InputError(f"{name} does not depend on {other}")
    control = usual if given_control is None else given_control
    if control is None and is_controlled:
        raise InputError(f"{name} needs a value of {option}")
    if unset := relation.right.free_symbols & {*statement.variables} - {model.control}:
        raise InputError(f"set a value for {', '.join(sorted(map(str, unset)))}")
    number = None if control is None else read_number(option, control, set)
    point = Point(
        model, as_definite_law(law, set), {} if number is None else {model.control: number}
    )
    assert point.law is not None
    try:
        with working_precision(128):
            derived, printed = (
                ball(point.number(side, 20)) for side in (relation.left, relation.right)
            )
    except Undefined:
        raise InputError("a side of the claim has no value here") from None
    sequence = approach(name, point)
    if sequence is None or not (derived + printed).is_finite():
        raise InputError(
            f"{name} is not a finite limit of exact values here; for a field, those need two atoms"
        )

    sizes = _SPINS if model is FIELD else _ROWS
    found = [sequence.estimate(size) for size in sizes]
    figure, (axes,) = panels()
    axes.semilogx(sizes, found, "o-", color=BLUE, label="exact, at finite size")
    lines = [("derived limit", derived, "black", "-")]
    if relation.right != relation.left:
        lines.append(("printed" if statement.claim.id else "claimed", printed, RED, "--"))
    for text, value, colour, dash in lines:
        digits = rounded_text(value, 6)
        axes.axhline(
            float(value), color=colour, linestyle=dash, linewidth=1, label=f"{text}: {digits}"
        )
    if min(*found, float(derived), float(printed)) > 0 and not 0.05 < float(printed / derived) < 20:
        axes.set_yscale("log")
    symbol = type(point.constants(6)).LABELS[name]
    where = "" if number is None else f", {option} = {control}"
    title = plain(
        f"{statement.claim.id or ('Field' if model is FIELD else 'Noise')}: {point.law.name}{where}"
    )
    size = "number of spins $n$" if model is FIELD else "size of the matrix $N$"
    label(axes, title, size, f"${symbol}$")
    legend(figure, 3)
    return figure

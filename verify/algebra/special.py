"""The special functions of forms: their cases, slopes and recurrences, read from their table."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from math import floor, prod

from verify.algebra import functions
from verify.algebra.facts import ANY, NULL, Facts, Signs
from verify.algebra.forms import ONE, Atom, Form, as_form, symbol, total
from verify.errors import Undecided
from verify.special import SPECIAL, Special
from verify.syntax import rules
from verify.syntax.tree import Call, Name, Node, Number, children, has_head, walk

Values = Mapping[str, Form]

_LONGEST_RECURRENCE = {"number": 120, "symbol": 12}
"""The most steps of a three-term recurrence, by the kind of its index."""
_LARGEST_COUNT = 500
"""The largest index at which a Bernoulli or Bell number is written out."""
_NO_FACTS = Facts(lambda _: ANY)


def is_analytic(form: Form) -> bool:
    """Whether the form is nonzero and has no abs, sign or floor, so its zeros are isolated."""
    return bool(form) and not any(
        atom.kind in ("abs", "sign", "floor") for atom in form.all_atoms()
    )


def moves_freely(form: Form) -> bool:
    """Whether the form is analytic and varies with a real symbol, whatever the integer ones are."""
    real = [atom for atom in form.free if not atom.to().is_whole]
    lines = (form.powers_of(atom) or {} for atom in real)
    is_linear = any(max(line, default=0) == 1 and line[1].rational for line in lines)
    return is_analytic(form) and bool(real) and (len(real) == len(form.free) or is_linear)


def _may_divide(facts: Facts, divisor: Form, is_generic: bool) -> bool:
    return bool(divisor) and (facts.is_nonzero(divisor) or (is_generic and moves_freely(divisor)))


def _check_divisors(facts: Facts, text: str, values: Values, is_generic: bool) -> None:
    for part in walk(rules.formula(text)):
        if has_head(part, "divide") and not _may_divide(
            facts, form_of(facts, children(part)[1], values), is_generic
        ):
            raise Undecided("a formula for a function may divide by zero")


def _either_root(facts: Facts, form: Form) -> Form:
    """A square root of either sign. As the argument of an even function, x is simpler than |x|."""
    constant, powers = form.factors if form else (Fraction(0), ())
    halves = prod((f ** int(e // 2) for f, e in powers if e % 2 == 0), start=ONE)
    return halves * functions.sqrt(facts, form / halves**2 if powers else as_form(constant))


def _angle(_: Facts, form: Form) -> Form:
    """A guess at θ, if the form is cos θ."""
    monomial = next(iter(form.numerator), ())
    return total(atom.args[0] * power for atom, power in monomial if atom.kind == "cis")


def _exponent(_: Facts, form: Form) -> Form:
    """A guess at u, if the form is u·exp(u)."""
    monomial = next(iter(form.numerator), ())
    if logs := Form({tuple(p for p in monomial if p[0].kind == "log"): Fraction(1)}).atom:
        return logs.to()
    return total(atom.args[0] * power for atom, power in monomial if atom.kind == "exp")


_GUESSES: dict[Hashable, functions.Function] = {
    "either_root": _either_root,
    "angle": _angle,
    "exponent": _exponent,
}


def form_of(facts: Facts, node: Node | str, values: Values) -> Form:
    node = rules.formula(node) if isinstance(node, str) else node
    if isinstance(node, Number | Name):
        return values[node.name] if isinstance(node, Name) else as_form(node.value)
    assert isinstance(node, Call)
    args = [form_of(facts, arg, values) for arg in node.args]
    if rules.row_of(node.head):
        return applied(facts, str(node.head), *args)
    return (_GUESSES.get(node.head) or functions.FUNCTIONS[node.head])(facts, *args)


def holds(facts: Facts, condition: str, values: Values, *, is_generic: bool = False) -> bool:
    """True if a condition of the table is proved. With `is_generic`, isolated zeros are ignored."""

    def passes(test: rules.Test) -> bool:
        form = form_of(facts, test.formula, values)
        if test.wanted == "whole":
            return form.is_whole
        if isinstance(test.wanted, str):
            return facts.signs(form) != NULL and functions.is_mirrored(facts, form)
        if test.wanted == NULL:
            return not form
        is_isolated = is_generic and Name("x") in test.formula.free and moves_freely(form)
        return facts.signs(form) - (NULL if is_isolated else set()) <= test.wanted

    return all(map(passes, rules.tests(condition)))


def _named(head: object, args: Sequence[Form]) -> tuple[Special, Values]:
    row = rules.row_of(head)
    assert row is not None
    return row, dict(zip(row.names, args, strict=True))


def has_value(facts: Facts, head: object, args: Sequence[Form]) -> bool:
    row, values = _named(head, args)
    return any(holds(facts, condition, values) for condition in row.real_if)


def is_smooth(facts: Facts, head: object, args: Sequence[Form]) -> bool:
    row, values = _named(head, args)
    return any(holds(facts, condition, values) for condition in row.smooth_if or row.real_if)


def is_positive(facts: Facts, atom: Atom) -> bool:
    row, values = _named(atom.kind, atom.args)
    is_known = atom.kind in SPECIAL and row.positive_if is not None
    return is_known and holds(facts, row.positive_if or "", values)


def singularities(atom: Atom) -> Iterator[tuple[Form, Signs]]:
    """Pairs (u, signs) such that the function is smooth where each u has its signs."""
    row, values = _named(atom.kind, atom.args)
    if row.of_count:
        raise Undecided("a function of a count has no slope")
    if not is_smooth(_NO_FACTS, atom.kind, atom.args):
        condition = next(c for c in row.smooth_if or row.real_if if "whole" not in c)
        for test in rules.tests(condition):
            assert not isinstance(test.wanted, str)
            yield form_of(_NO_FACTS, test.formula, values), test.wanted


def _by_cases(facts: Facts, name: str, args: Sequence[Form], *, is_generic: bool = False) -> Form:
    row, values = _named(name, args)
    if (
        row.of_count
        and args[0].is_whole
        and (count := args[0].rational) is not None
        and 0 <= count <= _LARGEST_COUNT
    ):
        return as_form(Fraction(str(row.of_count(int(count)))))
    for condition, formula in row.cases.items():
        if holds(facts, condition, values, is_generic=is_generic):
            return form_of(facts, formula, values)
    return Atom(name, *args).to()


def _by_recurrence(
    facts: Facts, name: str, args: Sequence[Form], *, is_generic: bool
) -> Form | None:
    """Reduce f(n) to f(b) and f(b + 1) by the recurrence, or return None.

    The constant term of b is in [0, 1), except that −1/2 is used in place of 1/2.
    """
    (row, values), (n, *rest) = _named(name, args), args
    if not (row.recurrence and n.is_polynomial and is_smooth(facts, name, args)):
        return None
    offset = n.numerator.get((), Fraction(0))
    steps = floor(offset) + (offset % 1 == Fraction(1, 2))
    if steps in (0, 1) or abs(steps) > _LONGEST_RECURRENCE["symbol" if n.free else "number"]:
        return None
    base = n - steps
    lower, upper = (_by_cases(facts, name, [base + k, *rest]) for k in (0, 1))
    if not is_generic and any(a.kind == name for f in (lower, upper) for a in f.atoms):
        return None  # that would only trade one atom for two
    for k in range(1, steps) if steps > 0 else range(0, steps, -1):
        a, b, c = (
            form_of(facts, part, {**values, row.names[0]: base + k}) for part in row.recurrence
        )
        if not _may_divide(facts, a if steps > 0 else c, is_generic):
            return None
        lower, upper = (
            (upper, (b * upper - c * lower) / a)
            if steps > 0
            else ((b * lower - a * upper) / c, lower)
        )
    return upper if steps > 0 else lower


def applied(facts: Facts, head: str, *args: Form) -> Form:
    if order := rules.order_of(head):
        try:
            return _derivative(facts, head.rstrip("'"), order, args, is_generic=False)
        except Undecided:
            return Atom(head, *args).to()
    found = _by_cases(facts, head, args)
    if found.atom and found.atom.kind == head and not found.atom.args[0].free:
        reduced = _by_recurrence(facts, head, found.atom.args, is_generic=False)
        return found if reduced is None else reduced
    return found


def _derivative(
    facts: Facts, name: str, order: int, args: Sequence[Form], *, is_generic: bool
) -> Form:
    """Differentiate by the table's `slope`.

    With `is_generic`, its divisors may have isolated zeros.
    """
    from verify.algebra import calculus

    row, values = _named(name, args)
    assert row.slope is not None
    _check_divisors(facts, row.slope, values, is_generic)
    if order == 1:
        return form_of(facts, row.slope, values)
    place = symbol(f"near {args[-1].order.hex()}")
    near = facts.binding(place)
    for part, signs in singularities(Atom(name, *args[:-1], place.to())):
        near = near.assuming(part, signs) if is_generic and place in part.free else near
    slope = form_of(near, row.slope, {**values, row.names[-1]: place.to()})
    for _ in range(order - 1):
        slope = calculus.derivative(near, slope, place)
    return calculus.substituted(facts, slope, {place: args[-1]})


def slope(facts: Facts, atom: Atom) -> Form:
    """The derivative of a special function in its last argument."""
    row, _ = _named(atom.kind, atom.args)
    if row.of_count or not (row.smooth_if is None or is_smooth(facts, atom.kind, atom.args)):
        raise Undecided("the function may not be smooth")
    return applied(facts, f"{atom.kind}'", *atom.args)


def generically(facts: Facts, atom: Atom) -> Form | None:
    """Rewrite the atom in fewer functions, by an identity that may fail at isolated points."""
    (row, values), name = _named(atom.kind, atom.args), str(atom.kind).rstrip("'")
    with suppress(Undecided):
        if order := rules.order_of(atom.kind):
            return _derivative(facts, name, order, atom.args, is_generic=True)
        if (found := _by_cases(facts, name, atom.args, is_generic=True)) != atom.to():
            return found
        if not row.generically:
            return _by_recurrence(facts, name, atom.args, is_generic=True)
        _check_divisors(facts, row.generically, values, True)
        return form_of(facts, row.generically, values)
    return None

"""A SymPy relation as the text of a claim, with what its symbols assume."""

import operator
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from typing import TypeAlias

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from verify.errors import InputError
from verify.formulas.printer import to_text
from verify.formulas.values import with_exact_decimals
from verify.judge.definitions import Definition
from verify.laws.standing import written_out
from verify.syntax.names import CONSTANTS, FUNCTIONS, spelled_out
from verify.syntax.reader import names_in
from verify.syntax.rules import CLAIM_FUNCTIONS

RelationLike: TypeAlias = str | Relational

_SIGNS = {
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}
_KINDS = ("integer", "real", "finite")
_CONSTANTS = {sp.EulerGamma: "euler_gamma", sp.Catalan: "catalan"}
_TAKEN = (*CONSTANTS, *_CONSTANTS.values())
_FUNCTIONS = {
    sp.RisingFactorial: "rf",
    sp.FallingFactorial: "ff",
    sp.LambertW: "lambertw",
    sp.elliptic_k: "ellipk",
    sp.elliptic_e: "ellipe",
    sp.ceiling: "ceil",
    sp.factorial2: "fac2",
}


def _with_karrs_ranges(node: sp.Basic, bound: Mapping[sp.Symbol, sp.Expr]) -> sp.Basic:
    """In a claim a range that ends before it starts is empty. In SymPy it undoes the range between.

    `bound` has a stand-in for each bound variable, which assumes only what its range implies.
    """
    if not node.has(sp.Sum, sp.Product):
        return node
    if isinstance(node, sp.Limit):
        bound = {**bound, node.args[1]: sp.Dummy(real=True, positive=node.args[2] == sp.oo or None)}
    elif isinstance(node, sp.Integral):
        bound = {**bound, **{variable: sp.Dummy(real=True) for variable in node.variables}}
    if not isinstance(node, sp.Sum | sp.Product):
        return node.func(*(_with_karrs_ranges(arg, bound) for arg in node.args))
    body, counter, *ends = _outermost(node)
    start, stop = (_with_karrs_ranges(end, bound) for end in ends)

    def over(first: sp.Expr, last: sp.Expr) -> sp.Expr:
        onward = first.xreplace(bound) + sp.Dummy(integer=True, nonnegative=True)
        inner = {**bound, counter: sp.Dummy(integer=True) if first.is_infinite else onward}
        return node.func(_with_karrs_ranges(body, inner), (counter, first, last))

    is_endless = stop == sp.oo or start == -sp.oo
    if is_endless or (stop - start + 1).xreplace(bound).is_extended_nonnegative:
        return over(start, stop)
    undo = operator.sub if node.func is sp.Sum else operator.truediv
    return undo(over(start, stop), over(stop + 1, start - 1))


def _outermost(node: sp.Sum | sp.Product) -> tuple[sp.Expr, sp.Symbol, sp.Expr, sp.Expr]:
    """The body, the counter and the ends. SymPy keeps nested sums in one node."""
    *inner, (counter, start, stop) = node.limits
    return node.func(node.function, *inner) if inner else node.function, counter, start, stop


def _counts(node: sp.Basic) -> list[sp.Expr]:
    """The arguments that a claim takes as whole."""
    if isinstance(node, sp.Sum | sp.Product):
        return [end for end in _outermost(node)[2:] if not end.is_infinite]
    if isinstance(node, sp.Derivative):
        return [order for _, order in node.variable_count]
    if isinstance(node, sp.Pow):
        return [node.exp] if node.base.is_negative else []
    return [node.args[0]] if isinstance(node, sp.polygamma | sp.bell | sp.factorial2) else []


def _as_in_a_claim(formula: sp.Expr, whole: Collection[str]) -> sp.Expr:
    """The formula in symbols that are real, and integers if they are named in `whole`."""

    def stand_in(symbol: sp.Symbol) -> sp.Dummy:
        kind = "integer" if spelled_out(symbol.name) in whole else "real"
        return sp.Dummy(**{kind: True, **symbol.assumptions0})

    return formula.xreplace({symbol: stand_in(symbol) for symbol in formula.free_symbols})


def _is_real_throughout(formula: sp.Expr, whole: Collection[str]) -> bool:
    parts = _as_in_a_claim(formula, whole).atoms(sp.Pow, sp.Function)
    return all(part.is_extended_real for part in parts)


def _check_ranges(node: sp.Basic, whole: Collection[str]) -> None:
    """Refuse what a claim would read over fewer values than SymPy does, and so might prove."""
    parts = [(arg, whole) for arg in node.args]
    if isinstance(node, sp.Sum | sp.Product):
        body, counter, *ends = _outermost(node)
        parts = [(body, {*whole, spelled_out(counter.name)}), *((end, whole) for end in ends)]
    elif isinstance(node, sp.Integral):
        parts[0] = node.function, {*whole} - {spelled_out(each.name) for each in node.variables}
    for count in _counts(node):
        if not (count.func in (sp.floor, sp.ceiling) or _as_in_a_claim(count, whole).is_integer):
            raise InputError(
                f"{count} must be whole, as the end of a sum, an order or a power of a negative number is. "
                "Make its symbols with integer=True, or take its floor"
            )
    if isinstance(node, sp.Limit) and str(node.args[3]) == "+-":
        body, variable, point, _ = node.args
        beside = body.subs(variable, point + sp.Dummy(real=True, nonzero=True))
        if not _is_real_throughout(beside, whole):
            raise InputError(
                f"{body} may not be real on both sides of {point}. Check the limit from each side"
            )
    for size in node.expr.atoms(sp.Abs, sp.sign) if isinstance(node, sp.Derivative) else ():
        if not _is_real_throughout(size, whole):
            raise InputError(f"{size.args[0]} may be complex on one side of a point of {node}")
    for part in parts:
        _check_ranges(*part)


def _two_sided(body: sp.Expr, variable: sp.Symbol, point: sp.Expr, way: sp.Symbol) -> sp.Expr:
    """A one-sided limit of f at a as the limit of f(a ± |x − a|), since a claim's has both sides."""
    if not (point.is_infinite or str(way) == "+-"):
        distance = sp.Abs(variable - point, evaluate=False)
        body = sp.Function("at")(body, variable, point + sp.Integer(f"{way}1") * distance)
    return sp.Limit(body, variable, point)


def _respelled(side: sp.Expr) -> sp.Expr:
    """With the names and conventions of claims."""
    side = _with_karrs_ranges(side, {}).xreplace(
        {c: sp.Symbol(name) for c, name in _CONSTANTS.items()}
    )
    for function, name in _FUNCTIONS.items():
        side = side.replace(function, sp.Function(name))
    for call in side.atoms(sp.Function):
        if call.func is not sp.Abs and call.func.__name__ not in (*FUNCTIONS, *CLAIM_FUNCTIONS):
            raise InputError(f"claims have no function that means SymPy's {call.func}")
    return side


def _is_one_name(symbol: sp.Symbol, formula: sp.Expr) -> bool:
    """Whether a claim reads it as one symbol, where it would read Δx as a product."""
    is_direction = symbol.name in ("+", "-", "+-") and symbol not in formula.free_symbols
    return is_direction or (
        symbol.name.isidentifier() and names_in(symbol.name) == {spelled_out(symbol.name)}
    )


def formula_text(formula: sp.Expr, whole: Collection[str]) -> str:
    """`whole` names the symbols that are integers in the claim, whatever they assume."""
    formula = written_out(formula)
    unreadable = [
        *formula.atoms(AppliedUndef, sp.Piecewise, sp.core.numbers.ImaginaryUnit, sp.Dummy),
        *formula.atoms(sp.MatrixSymbol, sp.MatrixBase, sp.Indexed, sp.Poly, sp.Subs, sp.Set),
        *formula.atoms(sp.AccumBounds, sp.core.numbers.NaN, sp.core.numbers.ComplexInfinity),
        *formula.atoms(sp.NumberSymbol) - {sp.pi, sp.E, *_CONSTANTS},
        *(s for s in formula.atoms(sp.Symbol) if spelled_out(s.name) in _TAKEN),
        *(s for s in formula.atoms(sp.Symbol) if not _is_one_name(s, formula)),
        *(i for i in formula.atoms(sp.Integral) if any(len(limit) < 3 for limit in i.limits)),
    ]
    if unreadable:
        raise InputError(f"{unreadable[0]} cannot stand in a claim")
    _check_ranges(formula, whole)
    if formula.has(sp.bernoulli):
        raise InputError(
            "SymPy and claims give bernoulli(1) opposite signs. Write it as text, with B₁ = −1/2"
        )
    for number in formula.atoms(sp.Float):
        shown = repr(float(number)) if number._prec == 53 else str(number)
        if number._prec < 53 or len(Decimal(shown).normalize().as_tuple().digits) > 12:
            raise InputError(f"{shown} seems to be rounded. To mean that decimal, pass a Rational")
    respelled = _respelled(with_exact_decimals(formula)).replace(sp.Limit, _two_sided)
    return to_text(respelled, order="none")  # sorting the terms would evaluate their integrals


def as_text(relation: RelationLike, whole: Collection[str]) -> str:
    if isinstance(relation, bool | BooleanAtom):
        raise InputError(
            f"this was already evaluated, to {relation}. Pass evaluate=False to Eq, Lt or Le, or write a text"
        )
    if isinstance(relation, sp.Basic) and not isinstance(relation, Relational):
        raise InputError(f"{relation} is not one equation or inequality")
    if not isinstance(relation, Relational):
        return relation  # what is not text is refused with the other options
    left, right = (formula_text(side, whole) for side in relation.args)
    return f"{left} {relation.rel_op.replace('==', '=')} {right}"


def check_definitions(inputs: Iterable[object], definitions: Mapping[str, Definition]) -> None:
    """Refuse a formula for a symbol whose assumptions SymPy may already have used."""
    for symbol in sp.ordered(_given(inputs).free_symbols):
        definition = definitions.get(spelled_out(symbol.name))
        assumes = any(getattr(symbol, f"is_{name}") for name in (*_SIGNS, "integer"))
        if assumes and definition and definition.uses - {*_TAKEN, *FUNCTIONS}:
            raise InputError(f"{symbol} has assumptions that its formula may not meet. Use subs")


def check_values(
    inputs: Iterable[object], values: Mapping[str, sp.Expr], whole: Collection[str]
) -> None:
    """Refuse what would be refused with these values written into it."""
    for each in _given(inputs):
        for side in each.args if isinstance(each, Relational) else [each]:
            known = {s: values[s.name] for s in side.free_symbols if s.name in values}
            _check_ranges(written_out(side).subs(known, simultaneous=True), whole)


def _given(inputs: Iterable[object]) -> sp.Tuple:
    return sp.Tuple(*(each for each in inputs if isinstance(each, Relational | sp.Expr)))


def assumptions(inputs: Iterable[object]) -> tuple[list[str], list[str]]:
    """The sign conditions on the symbols of the SymPy inputs, and the names of the integer symbols."""
    given = _given(inputs)
    names = Counter(spelled_out(s.name) for s in given.atoms(sp.Symbol))
    for name in (name for name, count in names.items() if count > 1):
        raise InputError(f"two different symbols have the name {name}")
    signs, whole = [], []
    for symbol in sorted(given.free_symbols, key=str):
        if not isinstance(symbol, sp.Symbol):
            raise InputError(
                f"{symbol} is no plain symbol. For a random one, pass let='X ~ normal'"
            )
        used = {name: True for name in (*_SIGNS, *_KINDS) if getattr(symbol, f"is_{name}")}
        if sp.Symbol(symbol.name, **used) != symbol:
            raise InputError(
                f"of what {symbol} assumes, a claim can use only its sign and that it is whole"
            )
        signs += [f"{symbol} {sign} 0" for name, sign in _SIGNS.items() if name in used][:1]
        whole += [symbol.name] * ("integer" in used)
    limits = sp.ordered(given.atoms(sp.Limit))
    whole += (
        str(n) for _, n, end, _ in (k.args for k in limits) if n.is_integer and end.is_infinite
    )
    return signs, whole

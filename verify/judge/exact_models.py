"""Means and a model's constants, in normal form."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from verify.algebra import calculus, functions
from verify.algebra.closed import no_closed_form
from verify.algebra.facts import POSITIVE
from verify.algebra.forms import ONE, ZERO, Atom, Form, separated, symbol, total
from verify.errors import InputError, NoValue, Undecided
from verify.judge import existence
from verify.judge.evaluation import observables
from verify.judge.model import Laws, Observable
from verify.judge.resolution import Arguments, laws_of
from verify.judge.writing import from_sympy, written
from verify.laws.adapters import as_law
from verify.laws.law import MOST_ATOMS_WRITTEN_OUT, Law
from verify.laws.reading import law_tree
from verify.syntax.names import FUNCTIONS
from verify.syntax.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    Call,
    Name,
    Node,
    children,
    difference,
    has_head,
    walk,
)

if TYPE_CHECKING:
    from verify.judge.exact import Context, Exact

_POINT = Name("x", -2)


@lru_cache(maxsize=256)
def _with_parameters(laws: Laws) -> Law | None:
    """The law with symbolic parameters, or None if one stands in a power or a function.

    Parameters are read as positive, which is harmless only if they just add and multiply.
    """
    for part in walk(law_tree(laws.text, laws.parameters)):
        if has_head(part, "power", *FUNCTIONS) and any(
            n.name in laws.parameters for n in part.free
        ):
            return None
    try:
        return as_law(laws.text)
    except InputError:
        return None


def _law(exact: "Exact", node: Node, context: "Context") -> Law | None:
    """The law of a node. None for a class, or a family that cannot be read symbolically."""
    laws, form = laws_of(node), exact.form(node, context)
    if laws.law_class:
        return None
    if form.free:
        return _with_parameters(laws)
    lowering = exact.evaluator.lowering()
    law = lowering.law(written(form))
    exact.rigour = max(exact.rigour, lowering.rigour)
    return law


def properties_of(exact: "Exact", node: Node, context: "Context") -> Collection[str]:
    laws = laws_of(node)
    if laws.law_class:
        return laws.law_class.properties
    law = _law(exact, node, context)
    return laws.model.properties(law) if law else ()


def observed(exact: "Exact", node: Call, context: "Context") -> Form:
    observable, arguments = node.head, Arguments.of(node)
    assert isinstance(observable, Observable)
    atom = Atom(observable, *(exact.form(arg, context) for arg in node.args))
    if atom in exact.rules:
        return exact.atom(atom, is_finite=True)
    cases = observable.formulas()
    if not atom.free and not observable.parameters and (exact.prefers_closed_forms or not cases):
        site = written(atom.to())
        assert isinstance(site, Call)
        value, closed = observables.found(exact.evaluator, site)
        if closed is not None:
            exact.consulted(value)
            return exact.form(from_sympy(closed))
    for case in cases:
        if case.condition:
            left, right, signs = arguments.relation(case.condition).compared
            if not context.facts.signs(exact.form(difference(left, right), context)) <= signs:
                continue
        return exact.form(arguments.formula(case.formula), context)
    needed, laws = observable.finite_if, (arguments.law, arguments.diagonal or arguments.law)
    is_finite = not needed or all(needed in properties_of(exact, law, context) for law in laws)
    return exact.atom(atom, is_finite=is_finite)


def mean(exact: "Exact", node: Binder, context: "Context") -> Form:
    (law_node,) = node.args
    law = _law(exact, law_node, context)
    if law and law.density is None and len(law.atoms) <= MOST_ATOMS_WRITTEN_OUT:
        names = dict(zip(laws_of(law_node).parameters, children(law_node), strict=True))
        terms = []
        for atom in law.atoms:
            value, weight = (
                exact.form(from_sympy(e, names), context) for e in (atom.value, atom.weight)
            )
            place = replace(context.with_name(node.variable, value), expansions=context.expansions)
            # An atom of weight 0 is none, and the body need have no value there.
            if context.facts.signs(weight) != POSITIVE and not existence.is_total(
                exact, node.body, place
            ):
                raise Undecided("an atom may have no weight")
            terms.append(weight * exact.form(node.body, place))
        return total(terms)
    h = context.fresh()
    inner = context.with_name(node.variable, h.to(), context.facts.binding(h))
    body = exact.finite(lambda: exact.form(node.body, inner))
    return _expanded_mean(exact, body, h, law_node, inner, context)


def _expanded_mean(
    exact: "Exact",
    body: Form,
    h: Atom,
    law_node: Node,
    inner: "Context",
    context: "Context",
    *,
    is_whole: bool = False,
) -> Form:
    """The mean's Taylor polynomial in each of `context.expansions`, by dominated convergence.

    The constant term stays one atom (`is_whole`), since the means of its terms may be infinite even
    where their derivatives are finite.
    """
    from verify.judge.exact import bound_atom

    law = exact.form(law_node, context)
    if not context.expansions:
        if is_whole:
            return bound_atom("mean", body, h, [law], inner.facts).to()
        return mean_of_form(exact, body, h, law_node, inner, context)
    *others, (near, point, order) = context.expansions
    if near in law.free:
        raise Undecided("a law varies under a derivative")
    # A jump, as in atan(1/(x − h)), adds to the derivative of the mean and not to that of the body.
    if not all(inner.facts.signs(u) <= signs for u, signs in calculus.singularities(body, near)):
        raise Undecided("a mean may not be differentiated inside")
    result, outer = ZERO, replace(context, expansions=tuple(others))
    for k in range(order + 1 if near in body.free else 1):
        if k:
            body = calculus.derivative(inner.facts, body, near) / k
            terms = separated(_in_tanh(body, h, inner), h)
            if not all(_is_dominated(exact, term, h, law_node, context) for term in terms):
                raise Undecided("a mean may not be differentiated inside")
        there = calculus.substituted(inner.facts, body, {near: point})
        is_constant_term = not k and (is_whole or near in body.free)
        result += (near.to() - point) ** k * _expanded_mean(
            exact, there, h, law_node, inner, outer, is_whole=is_constant_term
        )
    return result


def _is_dominated(exact: "Exact", term: Form, h: Atom, law_node: Node, context: "Context") -> bool:
    """Whether the term is a bounded function times hᵏ, where E[h²ᵏ] is known to be finite."""
    degree = max(term.powers_of(h) or [0])
    has_moment = (
        not degree or _closed_mean(exact, h.to(2 * degree), h, law_node, context) is not None
    )
    return has_moment and _is_integrable(term / h.to(degree), h, ())


def may_be_infinite(mean: Atom) -> bool:
    assert mean.bound is not None
    return not _is_integrable(mean.args[0], mean.bound, ())


def as_mean(exact: "Exact", node: Binder, body: Form, x: Atom, context: "Context") -> Form | None:
    """∫ p·g over the whole line as the mean E[g], where p is a law's density. Otherwise None."""
    densities = [part for part in walk(node.body) if has_head(part, "density")]
    if not densities or node.args != (MINUS_INFINITY, INFINITY):
        return None
    law = children(densities[0])[0]
    if node.variable in law.free:
        return None
    inner = context.with_name(node.variable, x.to(), context.facts.binding(x))
    rest = body / Atom("density", exact.form(law, context), x.to()).to()
    if any(atom.kind == "density" and x in atom.free for atom in rest.all_atoms()):
        return None
    return mean_of_form(exact, rest, x, law, inner, context)


def mean_of_form(
    exact: "Exact", body: Form, h: Atom, law_node: Node, inner: "Context", context: "Context"
) -> Form:
    from verify.judge.exact import bound_atom

    law, properties = exact.form(law_node, context), properties_of(exact, law_node, context)
    _learn_lemmas(exact, law_node, properties, context)
    result = ZERO
    for term, factor in separated(_in_tanh(body, h, inner), h).items():
        if term == 1:
            result += factor
        elif "symmetric" in properties and _is_odd(term, h, inner):
            exact.atom(
                bound_atom("mean", term, h, [law], inner.facts),
                is_finite=_is_integrable(term, h, properties),
            )
        elif (closed := _closed_mean(exact, term, h, law_node, context)) is not None:
            result += factor * closed
        else:
            if term.oscillates or factor.oscillates:
                raise no_closed_form()
            atom = bound_atom("mean", term, h, [law], inner.facts)
            result += factor * exact.atom(atom, is_finite=_is_integrable(term, h, properties))
    return result


def _learn_lemmas(
    exact: "Exact", law_node: Node, properties: Collection[str], context: "Context"
) -> None:
    if (law := exact.form(law_node, context)) in exact.laws_with_rules:
        return
    exact.laws_with_rules.add(law)
    arguments, known = Arguments(laws_of(law_node).model, law_node), len(exact.maybe_infinite)
    lemmas = arguments.model.lemmas()
    for text in (text for name in sorted(properties) for text in lemmas.get(name, ())):
        lemma = arguments.relation(text)
        with suppress(Undecided, NoValue):
            if atom := exact.form(lemma.left, context).atom:
                exact.rules[atom] = exact.form(lemma.right, context)
    del exact.maybe_infinite[known:]


def _in_tanh(body: Form, h: Atom, inner: "Context") -> Form:
    """Rewrite the body as a polynomial in tanh(ah + b), if it is one.

    Its denominator is then a power of 1 + exp 2(ah + b). The atom "held tanh" is a tanh that is not
    expanded into exponentials.
    """
    facts, parts = inner.facts, body.powers_of(h)
    if parts and max(parts) and not body.is_polynomial:
        return total(h.to(k) * _in_tanh(part, h, inner) for k, part in parts.items())
    factors = [f for f, _ in Form(body.denominator).factors[1] if h in f.free]
    if len(factors) != 1 or len(factors[0].numerator) != 2:
        return body
    (a, first), (b, second) = factors[0].terms()
    odds = a * first / (b * second)
    if not all(atom.kind == "exp" for atom in odds.atoms) or odds.leading < 0:
        return body
    argument = functions.log(facts, odds) / 2
    linear = argument.powers_of(h)
    if not linear or max(linear) != 1 or any(h in c.free for c in linear.values()):
        return body
    if not facts.is_nonzero(linear[1]):
        return body
    argument *= 1 if linear[1].leading > 0 else -1
    slope, shift = (
        c * (1 if linear[1].leading > 0 else -1) for c in (linear[1], linear.get(0, ZERO))
    )
    t = symbol("tangent")
    bounded = facts.binding(t).assuming(1 - t.to(), POSITIVE).assuming(1 + t.to(), POSITIVE)
    place = (functions.FUNCTIONS["atanh"](bounded, t.to()) - shift) / slope
    powers = calculus.substituted(bounded, body, {h: place}).powers_of(t)
    if powers is None or any(t in c.free for c in powers.values()):
        return body
    return total(c * Atom("held tanh", argument).to(k) for k, c in powers.items())


def _is_odd(term: Form, h: Atom, inner: "Context") -> bool:
    if not term.is_polynomial:
        return not term + calculus.substituted(inner.facts, term, {h: -h.to()})
    ((monomial, _),) = term.numerator.items()
    turns = 0
    for atom, exponent in monomial:
        is_homogeneous = bool(atom.args) and h not in (atom.args[-1] / h.to()).free
        if atom is h or (atom.kind in ("held tanh", "sign", "atan") and is_homogeneous):
            turns += int(exponent)
        elif atom.kind == "ratio" and is_homogeneous:
            turns += int(exponent * (atom.args[0].rational or 0))
        elif any(calculus.substituted(inner.facts, arg, {h: -h.to()}) != arg for arg in atom.args):
            return False
    return turns % 2 == 1


def _is_integrable(term: Form, h: Atom, properties: Collection[str]) -> bool:
    def is_tame(atom: Atom) -> bool:
        is_score = atom.kind == "ratio" and atom.args[-1] == h.to() and "by parts" in properties
        return is_score or atom.kind in ("held tanh", "sign", "atan", "erfc")

    return term.is_polynomial and all(is_tame(a) and e > 0 for m in term.numerator for a, e in m)


def _closed_mean(
    exact: "Exact", term: Form, h: Atom, law_node: Node, context: "Context"
) -> Form | None:
    """E[term] by integrating against the density in closed form, or None."""
    law = _law(exact, law_node, context)
    if not (law and law.density) or any(
        a.kind in ("held tanh", "ratio", "density") for a in term.all_atoms()
    ):
        return None
    names = dict(zip(laws_of(law_node).parameters, children(law_node), strict=True))
    outer = type(context)(context.facts.binding(h), context.names)

    def tree(expression: object) -> Node:
        return from_sympy(expression, names | {"x": _POINT})

    def integral(factor: Form) -> Form:
        areas = ZERO
        assert law.density is not None
        for piece in law.density.parts if law.parameters else law.density.pieces:
            node = Binder(
                "integral", _POINT, tree(piece.formula), (tree(piece.start), tree(piece.stop))
            )
            x, inner = exact.over_range(node, outer)
            body = exact.form(node.body, inner) * calculus.substituted(
                inner.facts, factor, {h: x.to()}
            )
            area = exact.area(body, x, node, inner, outer)
            if area.infinity:
                raise Undecided("a mean is infinite")
            areas += area.value
        return areas

    try:
        result = integral(term) / integral(ONE) * exact.form(tree(law.density_weight), context)
        for atom in law.atoms:
            value, weight = (exact.form(tree(e), context) for e in (atom.value, atom.weight))
            result += weight * calculus.substituted(context.facts, term, {h: value})
    except Undecided:
        return None
    return result

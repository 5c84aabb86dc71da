"""Reduce a claim about the means of every law of a class to one about real variables."""

import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from math import comb, prod

from flint import arb

from verify.algebra import calculus
from verify.algebra.facts import NONNEGATIVE, NONZERO, POSITIVE, Signs
from verify.algebra.forms import ONE, ZERO, Atom, Form, as_form, symbol, total
from verify.judge.exact import Context
from verify.judge.exact_models import mean_of_form, properties_of
from verify.judge.inequalities.region import Region, root_in
from verify.judge.resolution import Arguments
from verify.judge.writing import name_of, written
from verify.syntax.tree import Name

Reduction = tuple[Form, Region, str]
"""A new form, its region, and the name of the step."""
POINT = symbol("random value")
"""A value of the random variable."""

_VALUE = Name("value", -3)
_HIGHEST_MOMENT = 10
_LARGEST_GRAM = 5
"""The most functions in a Gram matrix that is built from the claim's own means."""


def _means(region: Region, form: Form, law: Form) -> list[Atom]:
    forms = (form, *(constraint for constraint, _ in region.constraints))
    return list(
        dict.fromkeys(
            a
            for f in forms
            for a in f.all_atoms()
            if a.kind == "mean" and a.free and a.free <= f.free and a.args[1] == law
        )
    )


def _body(mean: Atom, region: Region) -> Form:
    assert mean.bound is not None
    return calculus.substituted(region.facts, mean.args[0], {mean.bound: POINT.to()})


def _pointwise(form: Form, region: Region, law: Form, is_symmetric: bool) -> Iterator[Reduction]:
    """A claim that is linear in the means holds for every law if it holds for every point mass."""
    means = [atom for atom in _means(region, form, law) if atom in form.all_atoms()]
    slopes = [root_in(form, mean) for mean in means]
    if not means or not all(
        found and {*means}.isdisjoint(found[1].all_atoms()) for found in slopes
    ):
        return
    body = calculus.substituted(region.facts, form, {mean: _body(mean, region) for mean in means})
    names = {name_of(atom): atom.to() for atom in body.free}
    body = region.exact.form(written(body), Context(region.facts, names))
    if is_symmetric:
        body = (body + calculus.substituted(region.facts, body, {POINT: -POINT.to()})) / 2
    rng = random.Random(0)
    samples = tuple({**s, POINT: arb(rng.gauss(0, 2))} for s in (region.samples or ({},)) * 20)[:60]
    wider = replace(region, variables=(*region.variables, POINT), samples=samples)
    yield body, wider, "linearity in the law, which leaves one point at a time"


def _canonical(form: Form, region: Region, law: Form, properties: set[str]) -> Iterator[Reduction]:
    """The moments of tanh h are polynomials in canonical moments, which range freely (Dette and Studden).

    No mass lies at ±1, so none of them is 1, and no odd one is 0.
    """
    tangent = Atom("held tanh", POINT.to())
    bodies = {mean: _body(mean, region) for mean in _means(region, form, law)}
    orders = {
        m: k
        for m, body in bodies.items()
        for k in range(1, _HIGHEST_MOMENT + 1)
        if body == tangent.to(k)
    }
    if not orders:
        return
    chances, constraints = [ZERO], []
    for k in range(1, max(orders.values()) + 1):
        is_half = k % 2 and ("symmetric" in properties or (k == 1 and "centred" in properties))
        chances.append(as_form(Fraction(1, 2)) if is_half else symbol(f"canonical {k}").to())
        constraints += [
            (chances[k], POSITIVE if k % 2 else NONNEGATIVE),
            (1 - chances[k], POSITIVE),
        ] * (not is_half)
    # Skibinsky's recursion gives the moments of (1 + tanh h)/2.
    row, raw = [ONE] * len(chances), [ONE]
    for i in range(1, len(chances)):
        below, row = row, [ZERO] * len(chances)
        for j in range(i, len(chances)):
            row[j] = row[j - 1] + (1 - chances[j - i]) * chances[j - i + 1] * below[j]
        raw.append(row[i])
    moments = {
        m: total(comb(k, j) * 2**j * (-1) ** (k - j) * raw[j] for j in range(k + 1))
        for m, k in orders.items()
    }
    box = replace(region, constraints=tuple(constraints))
    constraints += [
        (calculus.substituted(box.facts, f, moments), signs) for f, signs in region.constraints
    ]
    box = replace(region, constraints=tuple(constraints))
    yield calculus.substituted(box.facts, form, moments), box, "the canonical moments of tanh h"


def _determinant(rows: list[list[Form]]) -> Form:
    minors = (_determinant([row[:j] + row[j + 1 :] for row in rows[1:]]) for j in range(len(rows)))
    return total((-1) ** j * rows[0][j] * minor for j, minor in enumerate(minors)) if rows else ONE


def _square_root(body: Form) -> Form | None:
    if len(body.numerator) != 1 or not body.is_polynomial or body.oscillates:
        return None
    (monomial,) = body.numerator
    if any(exponent % 2 and atom.kind != "exp" for atom, exponent in monomial):
        return None
    return prod((atom.to(Fraction(exponent) / 2) for atom, exponent in monomial), start=ONE)


def _gram(
    form: Form, region: Region, arguments: Arguments, context: Context, properties: set[str]
) -> Iterator[Reduction]:
    """The means of the products of any functions make a matrix whose principal minors are not negative."""
    exact, model, law = region.exact, arguments.model, region.exact.form(arguments.law, context)
    inner = context.with_name(_VALUE, POINT.to(), context.facts.binding(POINT))
    bases = [
        [
            exact.form(replace(arguments, own={model.variable: _VALUE}).formula(text), inner)
            for text in basis
        ]
        for name in sorted(properties)
        for basis in model.gram_bases.get(name, ())
    ]
    roots = (_square_root(_body(mean, region)) for mean in _means(region, form, law))
    bases.append([ONE, *filter(None, roots)][:_LARGEST_GRAM])
    constraints = []
    for basis in bases:
        gram = [
            [mean_of_form(exact, f * g, POINT, arguments.law, inner, context) for g in basis]
            for f in basis
        ]
        for size in range(2, len(basis) + 1):
            for chosen in combinations(range(len(basis)), size):
                constraints.append(
                    (_determinant([[gram[i][j] for j in chosen] for i in chosen]), NONNEGATIVE)
                )
    if constraints:
        yield (
            form,
            replace(region, constraints=(*region.constraints, *constraints)),
            "Gram matrices, which are positive",
        )


def reductions(
    form: Form, signs: Signs, region: Region, arguments: Arguments, context: Context
) -> Iterator[Reduction]:
    properties = {*properties_of(region.exact, arguments.law, context)}
    law = region.exact.form(arguments.law, context)
    if signs != NONZERO:
        yield from _pointwise(form, region, law, "symmetric" in properties)
    yield from _canonical(form, region, law, properties)
    yield from _gram(form, region, arguments, context, properties)

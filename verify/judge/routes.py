"""Find each constant of a claim again, from exact values at growing sizes."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from verify.errors import InputError, NoValue, Undecided
from verify.judge.claim import SecondRoute
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.evaluation.observables import site_of
from verify.judge.model import Observable, Site
from verify.judge.resolution import Arguments, laws_of
from verify.judge.tactics.findings import Place
from verify.numerics.approach import SizeSequence
from verify.syntax.printer import to_text
from verify.syntax.tree import Call, substituted, walk

_EVALUATOR = Evaluator(160)
_DRAWS = 20_000


def constants_at(place: Place) -> list[Call]:
    """The observables in the claim at a place.

    One that is a whole side comes first, and then those that are derived limits.
    """
    sides = [substituted(side, place.point) for side in place.problem.sides]
    calls = [n for side in sides for n in walk(side) if isinstance(n, Call) and not n.free]
    found = {node: node.head for node in calls if isinstance(node.head, Observable)}
    return sorted(found, key=lambda n: (n not in sides, not found[n].is_derived, found[n].name))


@lru_cache(maxsize=256)
def approach(observable: Observable, site: Site) -> SizeSequence | None:
    return observable.route(site) if observable.route else None


@lru_cache(maxsize=256)
def _route(node: Call) -> SecondRoute | None:
    assert isinstance(node.head, Observable)
    try:
        value, sequence = _EVALUATOR(node), approach(node.head, site_of(_EVALUATOR, node)[0])
        if sequence is None or value.infinity:
            return None
        sizes = tuple(sequence.sizes)
        seen = sizes, tuple(map(sequence.estimate, sizes))
    except (InputError, NoValue, Undecided):
        return None
    method = f"from exact {sequence.description} at sizes {sizes[0]:.2g} to {sizes[-1]:.2g}"
    try:
        limit = sequence.limit()
    except Undecided:
        return SecondRoute(node.head.name, _described(node), method, "no limit", False, *seen)
    with _EVALUATOR.precision():
        agrees = limit.ball().overlaps(value.ball)
    return SecondRoute(node.head.name, _described(node), method, str(limit), agrees, *seen)


def _described(node: Call) -> dict[str, str]:
    arguments = Arguments.of(node)
    at: dict[str, str] = {}
    for role, law in (("diagonal", arguments.diagonal), ("law", arguments.law)):
        if law and (role == "law" or law != arguments.law):
            laws = laws_of(law)
            values = map(to_text, law.args if isinstance(law, Call) else ())
            at = {role: laws.text, **dict(zip(laws.parameters, values, strict=True)), **at}
    return at | ({arguments.model.control: to_text(arguments.control)} if arguments.control else {})


def second_routes(place: Place) -> Iterator[SecondRoute]:
    return filter(None, map(_route, constants_at(place)))


def simulation(place: Place, seed: int) -> str | None:
    """A Monte Carlo estimate of the main constant. It is shown, and decides nothing."""
    from numpy.random import default_rng  # a claim without a simulation need not wait for NumPy

    from verify.numerics.estimates import mean_of

    for node in constants_at(place)[:1]:
        assert isinstance(node.head, Observable)
        with suppress(InputError, NoValue, Undecided):
            if experiment := node.head.experiment and node.head.experiment(
                site_of(_EVALUATOR, node)[0]
            ):
                values = experiment.draw(float(_EVALUATOR(node).ball), _DRAWS, default_rng(seed))
                return f"{node.head.name} ≈ {mean_of(values)} at {experiment.size}"
    return None

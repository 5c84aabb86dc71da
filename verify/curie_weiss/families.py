"""The fields that the judge searches, and that the Hypothesis strategies draw from."""

from fractions import Fraction

from verify.judge.model import CHANCE, PLACE, SIZE, SPREAD, Family


def _centred_pair(up: Fraction, down: Fraction) -> str:
    """Two atoms with tanh h = up and −down, weighted so that E tanh h = 0."""
    return f"atoms(atanh({up}): {down / (up + down)}, -atanh({down}): {up / (up + down)})"


def _centred_triple(up: Fraction, down: Fraction, chance: Fraction) -> str:
    return f"mixture({chance}: {_centred_pair(up, down)}, {1 - chance}: constant(0))"


def _two_pairs(inner: Fraction, outer: Fraction, chance: Fraction) -> str:
    return f"mixture({chance}: two_point({inner}), {1 - chance}: two_point({outer}))"


def _pair(first: Fraction, second: Fraction, chance: Fraction) -> str:
    return f"atoms({first}: {chance}, {second}: {1 - chance})"


def _balanced_pair(size: Fraction, chance: Fraction) -> str:
    """Two atoms with E h = 0, which the other asymmetric families meet only by chance."""
    return _pair(size, -size * chance / (1 - chance), chance)


def _triple(
    first: Fraction, second: Fraction, third: Fraction, chance: Fraction, share: Fraction
) -> str:
    rest = f"{second}: {(1 - chance) * share}, {third}: {(1 - chance) * (1 - share)}"
    return f"atoms({first}: {chance}, {rest})"


def _blurred_pair(chance: Fraction, spread: Fraction) -> str:
    pair = _centred_pair(Fraction(1, 2), Fraction(1, 4))
    return f"mixture({chance}: {pair}, {1 - chance}: normal(0, {spread}))"


# A claim in k means that fails for some law fails for one with k + 1 atoms, so atoms come first.
SYMMETRIC = (
    Family("two_point({})".format, (SIZE,)),
    Family("three_point({}, {})".format, (SIZE, CHANCE)),
    Family(_two_pairs, (SIZE, SIZE, CHANCE)),
    *(
        Family(f"{name}(0, {{}})".format, (SPREAD,), is_atomic=False)
        for name in ("normal", "laplace", "logistic")
    ),
)
CENTRED = (
    Family(_centred_pair, (CHANCE, CHANCE)),
    Family(_centred_triple, (CHANCE, CHANCE, CHANCE)),
    Family(_blurred_pair, (CHANCE, SPREAD), is_atomic=False),
)
BIASED = (
    Family("constant({})".format, (PLACE,)),
    Family(_pair, (PLACE, PLACE, CHANCE)),
    Family(_balanced_pair, (PLACE, CHANCE)),
    Family(_triple, (PLACE, PLACE, PLACE, CHANCE, CHANCE)),
    Family("normal({}, {})".format, (PLACE, SPREAD), is_atomic=False),
)

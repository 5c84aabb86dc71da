"""What a model tells the judge: its constants as functions, its classes of laws, and its rules."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import sympy as sp

from verify.algebra.facts import ANY, Signs
from verify.laws.law import Law
from verify.numerics.approach import SizeSequence
from verify.numerics.enclosure import Enclosure
from verify.numerics.quantity import Quantity
from verify.syntax.tree import Call, Node, walk


@dataclass(frozen=True)
class Site:
    """The arguments at which an observable is evaluated."""

    law: Law
    diagonal: Law | None = None
    control: sp.Expr | None = None
    """θ or ω."""
    landmark: str | None = None
    """The observable that the control is exactly equal to, if it was given as one."""
    arguments: tuple[sp.Expr, ...] = ()


@dataclass(frozen=True)
class Experiment:
    draw: Callable[[float, int, Any], Any] = field(repr=False)
    """(claimed value, count, NumPy generator) ↦ samples. If the claim is right their mean is the
    constant. If not, their mean differs from the claim in the same direction as the constant."""
    effect: float
    """The relative error that it is sure to see. Its own bias is below half of that."""
    size: str


@dataclass(frozen=True)
class Case:
    """A formula in the language of claims, valid where a condition in that language holds."""

    formula: str
    condition: str | None = None


@dataclass(frozen=True, eq=False)
class Observable:
    """A constant or function of a model, such as V.

    In a tree it is the head of a call on the law, the diagonal law, the control and its own
    arguments.
    """

    name: str
    value: Callable[[Site, int], Quantity | None]
    """(site, digits) ↦ its value, or None where it has none. It may raise InputError."""
    takes_control: bool = False
    takes_diagonal: bool = False
    is_of_diagonal: bool = False
    """Whether its one law is the diagonal's."""
    given_control: "Observable | None" = None
    """What its name means in a claim that speaks of the control."""
    parameters: tuple[str, ...] = ()
    """The names of its own arguments."""
    sizes: tuple[str, ...] = ()
    """Those of them that are whole numbers."""
    signs: Signs = ANY
    finite_if: str | None = None
    """A property of the law without which it may be infinite."""
    has_value_if: tuple[str, ...] | None = None
    """Properties of the law, each enough for it to have a value. None if it always has one."""
    is_derived: bool = False
    """Whether it is a limit that is known through a formal derivation."""
    formulas: Callable[[], Sequence[Case]] = tuple
    """Each holds wherever the observable has a value and the condition is met."""
    again: Callable[[Site, int], str | Enclosure | None] | None = None
    """The same value by an unrelated method, to so many digits, or as a formula to evaluate."""
    route: Callable[[Site], SizeSequence | None] | None = None
    """Exact values at growing sizes that tend to it, where they can be had."""
    experiment: Callable[[Site], Experiment | None] | None = None
    """Its simulation, where that is near enough to the limit."""
    label: str = ""
    """In LaTeX."""

    def __repr__(self) -> str:
        return self.name

    def written(self, args: Sequence[str]) -> str:
        own = args[len(args) - len(self.parameters) :]
        return f"{self.name}({', '.join(own)})" if own else self.name


def observable_of(node: Node) -> Observable | None:
    return node.head if isinstance(node, Call) and isinstance(node.head, Observable) else None


@dataclass(frozen=True)
class ParameterRange:
    """The open range of a law's parameter. None is an infinite end."""

    low: Fraction | None
    high: Fraction | None
    half_width: float
    """Of the interval that the search covers, in the coordinates of `chart`."""
    usual: tuple[str, str, int]
    """Moderate values, for simulations: the least, the largest, and the largest denominator."""


CHANCE = ParameterRange(Fraction(0), Fraction(1), 3.1, ("1/10", "9/10", 10))
SIZE = ParameterRange(Fraction(0), None, 2.0, ("1/4", "3", 4))
SPREAD = ParameterRange(Fraction(0), None, 1.7, ("1/4", "2", 4))
PLACE = ParameterRange(None, None, 2.0, ("-2", "2", 4))


@dataclass(frozen=True)
class Family:
    text: Callable[..., str]
    """The law, from a fraction for each parameter."""
    spans: tuple[ParameterRange, ...]
    is_atomic: bool = True


@dataclass(frozen=True)
class LawClass:
    members: Sequence[str]
    """The laws that are always tried: typical and extreme ones, simplest first."""
    families: Sequence[Family]
    properties: Collection[str] = ()
    """What every law of the class has. The judge itself knows the meaning of "symmetric"."""
    admits: Callable[[str], bool] = bool
    """Whether a law from the families is in the class. A few are not, such as one of bias 0."""


@dataclass(frozen=True)
class State:
    """An assumption that is not a number, such as a regime."""

    holds: Observable
    """An observable that is 1 where the assumption holds, and 0 elsewhere."""
    assumptions: tuple[str, ...] = ()
    consequences: tuple[str, ...] = ()
    """Equations that follow, for a proof to use."""


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    """The key or option that gives its law."""
    variable: str
    """The random variable within a mean."""
    control: str
    """The name of its parameter: theta or omega."""
    observables: Mapping[str, Observable]
    classes: Mapping[str, LawClass]
    landmarks: tuple[str, ...]
    """The values of the control at which the observables may not be smooth."""
    properties: Callable[[Law], Collection[str]]
    lemmas: Callable[[], Mapping[str, Sequence[str]]]
    """For each property, equations whose left side is a mean."""
    fast_mean: Callable[[Law, sp.Expr, int], Enclosure | None]
    """The mean of a formula in x, to so many bits, if it is of a kind that the model knows better."""
    gram_bases: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    """For each property, functions whose Gram matrix bounds the observables."""
    has_density: bool = False
    """Whether claims may name the density p, its derivatives p_s and their ratios P_s to it."""
    states: Mapping[tuple[str, str], State] = field(default_factory=dict)

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Laws:
    """The head of a call on a law's parameters. Its text is a law, or the name of a class."""

    model: Model
    text: str
    parameters: tuple[str, ...] = ()
    role: str = "law"
    given: Law | None = None
    """The law itself, if it was not given as text."""

    @property
    def law_class(self) -> LawClass | None:
        return self.model.classes.get(self.text)

    def written(self, _: Sequence[str]) -> str:
        return self.text


def is_constant(node: Node) -> bool:
    """Whether it holds no variable, and no class of laws."""
    heads = (part.head for part in walk(node) if isinstance(part, Call))
    return not node.free and not any(isinstance(head, Laws) and head.law_class for head in heads)


class Ratio(sp.Function):
    """Ratio(s, y) is p^(s)(y)/p(y), for the density p of the law in question."""

    nargs = 2
    is_real = True

"""A claim's texts, read; and for each of its laws, the relations and the domain that they make."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from verify.errors import InputError, NoValue
from verify.judge.claim import Claim, LawTexts
from verify.judge.domain import Domain, Point, domain_of
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.lowering import has_smooth_density, is_plain
from verify.judge.model import Family, Laws, Model, Observable
from verify.judge.resolution import (
    Arguments,
    Relation,
    Scope,
    counted,
    counting_places,
    reader,
    words_of,
)
from verify.laws.adapters import as_law
from verify.laws.reading import law_tree
from verify.syntax.names import CONSTANTS, FUNCTIONS, is_symbol, spelled_out
from verify.syntax.printer import to_text
from verify.syntax.reader import Chain, names_in
from verify.syntax.tree import Binder, Call, Name, Node, children, has_head, number, walk


@dataclass(frozen=True)
class Problem:
    """A claim for one law, or for a whole class at once."""

    relations: tuple[Relation, ...]
    domain: Domain
    laws: Mapping[str, str]
    """By their roles, as a witness shows them."""
    arguments: Arguments | None
    consequences: tuple[Relation, ...] = ()
    """Equations that follow from the assumptions."""
    taken_as_whole: tuple[Name, ...] = ()
    """Undeclared, where a value would not need that, as n in a sum that ends at 2n."""

    @property
    def sides(self) -> list[Node]:
        return [side for relation in self.relations for side in (relation.left, relation.right)]

    def without_laws(self) -> "Problem":
        """With the plain assumptions and no claim: a source of points that cost nothing."""
        plain = tuple(r for r in self.domain.conditions if is_plain(r.left) and is_plain(r.right))
        equations = {name: r for name, r in self.domain.equations.items() if r in plain}
        return Problem(
            (), replace(self.domain, conditions=plain, equations=equations, laws=()), {}, None
        )

    def nodes(self) -> Iterator[Node]:
        return (node for side in self.sides for node in walk(side))


def _variable_name(typed: str, taken: set[str]) -> str:
    name = spelled_out(typed) if typed.isidentifier() else ""
    if not name or name in {*CONSTANTS, *taken} or (name in FUNCTIONS and not is_symbol(name)):
        raise InputError(f"{typed!r} cannot be the name of a variable")
    return name


@dataclass(frozen=True)
class Statement:
    claim: Claim
    model: Model | None

    @cached_property
    def chain(self) -> Chain:
        return reader(self.claim.statement, self.model, self._settings).chain()

    @cached_property
    def _settings(self) -> dict[str, Node]:
        texts = {
            _variable_name(name, words_of(self.model)): text
            for name, text in self.claim.set.items()
        }
        return {name: reader(text, self.model, texts).formula() for name, text in texts.items()}

    @cached_property
    def _integers(self) -> set[str]:
        return {_variable_name(name, set()) for name in self.claim.integers if name}

    @property
    def _given(self) -> LawTexts | None:
        return self.claim.field or self.claim.noise

    def whole(self) -> list[Problem]:
        """What a proof must cover: each law that it lists, or its class."""
        return [
            self.problem(*pair)
            for pair in product(_listed(self._given), _listed(self.claim.diagonal))
        ]

    def members(self) -> list[tuple[str | None, str | None]]:
        """The laws and diagonal laws that are tried."""

        def tried(given: LawTexts | None) -> list[str | None]:
            classes = self.model.classes if self.model else {}
            return [
                law
                for text in _listed(given)
                for law in (classes[text].members if text and text in classes else [text])
            ]

        return list(product(tried(self._given), tried(self.claim.diagonal)))

    @property
    def families(self) -> list[Family]:
        """Those of its classes."""
        classes = self.model.classes if self.model else {}
        return [
            f
            for text in _listed(self._given)
            if text and text in classes
            for f in classes[text].families
        ]

    def _laws(self, text: str | None, role: str) -> Laws | None:
        if text is None or self.model is None:
            return None
        if text in self.model.classes:
            return Laws(self.model, text, role=role)
        names = {name.name for name in law_tree(text, self._settings).free} - {"x", "h", *CONSTANTS}
        if taken := names & {*words_of(self.model), self.model.control} - {*self._settings}:
            raise InputError(f"{min(taken)} has a meaning in the model; rename the law's parameter")
        return Laws(self.model, " ".join(text.split()), tuple(sorted(names)))

    def problem(self, law: str | None, diagonal: str | None = None) -> Problem:
        texts = (
            self.claim.statement,
            *self.claim.assume,
            *self.claim.set,
            *self.claim.set.values(),
        )
        scope = Scope(
            self.model,
            self._laws(law, "law"),
            self._laws(diagonal, "diagonal"),
            self._settings,
            self._integers,
            {*self._integers, *(n for text in self.claim.assume for n in names_in(text))} - {"E"},
            bool(self.model and self.model.control in names_in(" ".join(texts))),
        )
        chains = [reader(text, self.model, self._settings).chain() for text in self.claim.assume]
        each = list(map(scope.relations, chains))
        assumptions = [relation for relations in each for relation in relations]
        for chain, own in zip(chains, each, strict=True):  # this only refuses
            replace(scope, ties=_ties([r for r in assumptions if r not in own])).relations(chain)
        relations = replace(scope, ties=_ties(assumptions)).relations(self.chain)
        consequences: list[Relation] = []
        arguments = None
        if model := self.model:
            control = scope.name(model.control)
            arguments = Arguments(
                model, scope.law_call(), scope.law_call(is_diagonal=True), control
            )
            for state in (model.states[pair] for pair in self.claim.when.items()):
                assumptions += map(arguments.relation, state.assumptions)
                assumptions.append(Relation(scope.observed(state.holds), ">", number(0)))
                consequences += map(arguments.relation, state.consequences)
            if isinstance(control, Name) and any(
                control in r.free for r in (*relations, *assumptions)
            ):
                assumptions.insert(0, Relation(control, ">", number(0)))
        sides = [side for r in (*relations, *assumptions) for side in (r.left, r.right)]
        laws = (
            list(dict.fromkeys([arguments.law, arguments.diagonal or arguments.law]))
            if arguments
            else []
        )
        for node in laws:
            self._check_law(node, sides)
        counts = [place for side in sides for place in counting_places(side)]
        whole = [
            *map(scope.name, sorted(self._integers)),
            *(n for s in sides for n in counted(s) if not n.depth),
        ]
        domain = domain_of(relations, assumptions, whole, laws)
        shown = {role: text for role, text in (("law", law), ("diagonal", diagonal)) if text}
        return Problem(
            tuple(r.at(domain.definitions) for r in relations),
            domain,
            {role: " ".join(text.split()) for role, text in shown.items()},
            arguments and replace(arguments, law=domain.solved(arguments.law)),
            tuple(r.at(domain.definitions) for r in consequences),
            tuple(
                n
                for n in domain.variables
                if n in whole and n not in counts and n.name not in self._integers
            ),
        )

    def point(self, problem: Problem, values: Mapping[str, str]) -> Point:
        """One that the claim names. It need not give every variable."""
        names = {Name(spelled_out(name)): text for name, text in values.items()}
        known = {*problem.domain.variables, *problem.domain.definitions, *map(Name, self._settings)}
        if unknown := {name.name for name in names.keys() - known} - {"theta", "omega"}:
            raise InputError(f"at: the claim has no variable {', '.join(sorted(unknown))}")
        point = {
            name: Scope().resolved(reader(text, None).formula())
            for name, text in names.items()
            if name in problem.domain.variables
        }
        if any(value.free for value in point.values()):
            raise InputError("at: a value must be a number")
        return point

    def _check_law(self, node: Node, sides: Sequence[Node]) -> None:
        assert isinstance(node, Call)
        assert isinstance(node.head, Laws)
        if node.head.law_class:
            return
        if node.free:
            named = zip(node.head.parameters, node.args, strict=True)
            as_law(
                node.head.text,
                {name: to_text(value) for name, value in named if name in self._settings},
            )
            return
        try:
            law = Evaluator(64).lowering().law(node)
        except NoValue as failure:
            raise InputError(str(failure)) from None
        uses_density = any(
            has_head(p, "density", "ratio") and node in children(p) for s in sides for p in walk(s)
        )
        if uses_density and not has_smooth_density(law):
            raise InputError(
                "p and its derivatives are for a density that is smooth on the whole line"
            )

    def idle_options(self) -> list[str]:
        """What the claim gives that has no effect on it, in words."""
        claim, problem = self.claim, self.whole()[0]
        reached = names_in(claim.statement)
        nodes = [
            node
            for r in (*problem.relations, *problem.domain.assumptions)
            for s in (r.left, r.right)
            for node in walk(s)
        ]
        heads = [node.head for node in nodes if isinstance(node, Call | Binder)]
        uses_law = any(isinstance(head, Laws) for head in heads)
        observables = [head for head in heads if isinstance(head, Observable)]
        for text in (*_listed(self._given), *_listed(claim.diagonal)) if uses_law else ():
            reached |= names_in(text or "")
        if self.model and any(observable.takes_control for observable in observables):
            reached.add(self.model.control)
        if self.model and any(head in ("density", "ratio") for head in heads):
            reached.add(self.model.variable)
        words = {*words_of(self.model), "E", "Var"} if uses_law else set()
        linked = [names_in(text) - {*CONSTANTS, *FUNCTIONS} for text in claim.assume]
        for _ in (*linked, *claim.set):
            reached = reached.union(*(names for names in linked if names & (reached | words)))
            reached = reached.union(
                *(
                    names_in(text)
                    for name, text in claim.set.items()
                    if spelled_out(name) in reached
                )
            )
        idle = [f"the value of {name}" for name in self._settings if name not in reached]
        idle += [f"that {name} is whole" for name in sorted(self._integers) if name not in reached]
        idle += [
            f"the assumption {text}"
            for text, names in zip(claim.assume, linked, strict=True)
            if names and not names & reached
        ]
        if self.model and not uses_law and self.model.control not in reached:
            idle.append(f"the {self.model.name}")
        if claim.diagonal and not any(o.takes_diagonal or o.is_of_diagonal for o in observables):
            idle.append("the diagonal law")
        return [f"{what} has no effect on the claim" for what in idle]


def _ties(assumptions: Sequence[Relation]) -> list[frozenset[str]]:
    groups: list[frozenset[str]] = []
    for equality in (relation for relation in assumptions if relation.sign == "="):
        names = frozenset(name.name for name in equality.free)
        merged = names.union(*(group for group in groups if group & names))
        groups = [*(group for group in groups if not group & names), merged]
    return groups


def _listed(given: LawTexts | None) -> Sequence[str | None]:
    return given if isinstance(given, tuple) else [given]

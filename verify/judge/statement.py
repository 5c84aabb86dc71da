"""A parsed claim, and for each of its laws the `Problem`: its relations and its domain."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from verify.errors import InputError, NoValue, TwoReadings
from verify.judge.claim import Claim, LawTexts
from verify.judge.definitions import Definition, reached, read_definitions, variable_name
from verify.judge.domain import Domain, Point, domain_of
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.evaluation.orders import along
from verify.judge.independent import INDEPENDENT, laws_of_variable
from verify.judge.lowering import has_smooth_density, is_plain
from verify.judge.model import Family, Laws, Model, Observable
from verify.judge.relation import Relation
from verify.judge.resolution import (
    EXTREMA,
    ROOT,
    Arguments,
    Function,
    Scope,
    counted,
    counting_places,
    laws_of,
    reader,
    words_of,
)
from verify.laws.adapters import as_law
from verify.laws.reading import law_tree
from verify.syntax.ambiguity import error_at
from verify.syntax.names import CONSTANTS, FUNCTIONS, spelled_out
from verify.syntax.printer import law_to_latex, to_latex, to_text
from verify.syntax.reader import Chain, Reader, names_in
from verify.syntax.tree import Binder, Call, Defined, Name, Node, children, has_head, number, walk

_CONTROLS = {"theta", "omega"}
"""A claim file may give either model's parameter in `at`, even where the claim does not use it."""


@dataclass(frozen=True)
class Problem:
    """A claim for one law, or for a whole class at once."""

    relations: tuple[Relation, ...]
    domain: Domain
    laws: Mapping[str, str]
    """The text of each law by its role, "law" or "diagonal", as a witness shows it."""
    arguments: Arguments | None
    consequences: tuple[Relation, ...] = ()
    """Equations that follow from the assumptions."""
    taken_as_whole: tuple[Name, ...] = ()
    """Variables assumed to be integers, though neither declared so nor forced to be, as n in a sum
    that ends at 2n."""

    @property
    def sides(self) -> list[Node]:
        return [side for relation in self.relations for side in (relation.left, relation.right)]

    def without_laws(self) -> "Problem":
        """The problem with only its elementary assumptions, as a cheap source of sample points."""
        plain = tuple(r for r in self.domain.conditions if is_plain(r.left) and is_plain(r.right))
        equations = {name: r for name, r in self.domain.equations.items() if r in plain}
        return Problem(
            (), replace(self.domain, conditions=plain, equations=equations, laws=()), {}, None
        )

    def nodes(self) -> Iterator[Node]:
        return (node for side in self.sides for node in walk(side))


@dataclass(frozen=True)
class Statement:
    claim: Claim
    model: Model | None

    @cached_property
    def _defined(self) -> dict[str, Definition]:
        return read_definitions((*self.claim.shared, *self.claim.let), self.claim.set)

    @cached_property
    def _names(self) -> set[str]:
        """The names that the claim uses, directly or through definitions."""
        claim = self.claim
        laws = filter(None, (*_listed(self._given), *_listed(claim.diagonal)))
        texts = (claim.statement, *claim.assume, *claim.integers, *claim.set, *laws)
        own = read_definitions(claim.let, {})
        return reached({*own, *names_in(" ".join(texts))}, self._defined)

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        """The definitions that the claim may use, without the rest of those its file shares."""
        implied = {self.model.control, self.model.variable} if self.model else set()
        names = reached(self._names | implied, self._defined)
        found = {name: each for name, each in self._defined.items() if name in names}
        for name, each in found.items():
            is_its_variable = self.model and name == self.model.variable and each.is_random
            if name in words_of(self.model) or is_its_variable:
                raise InputError(f"{name} has a meaning in the model, and cannot be defined")
        return found

    def reader(self, text: str, parameters: Sequence[str] = ()) -> Reader:
        own = {
            name: len(each.parameters) for name, each in self.definitions.items() if each.parameters
        }
        if clash := own.keys() & parameters:
            raise InputError(f"{min(clash)} is a function, and cannot be the argument of another")
        return reader(text, self.model, {*self.definitions.keys() - own.keys(), *parameters}, own)

    def typeset(self, definition: Definition) -> str:
        head = Call(Defined(definition.name), tuple(map(Name, definition.parameters)))
        name = to_latex(head if definition.parameters else Name(definition.name))
        if definition.is_random:
            return rf"{name} \sim {law_to_latex(law_tree(definition.body, self.definitions))}"
        return f"{name} = {to_latex(self.reader(definition.body, definition.parameters).formula())}"

    @cached_property
    def chain(self) -> Chain:
        return self.reader(self.claim.statement).chain()

    @cached_property
    def _settings(self) -> dict[str, Node]:
        plain = (
            each for each in self.definitions.values() if not (each.parameters or each.is_random)
        )
        return {each.name: self.reader(each.body).formula() for each in plain}

    @cached_property
    def _functions(self) -> dict[str, Function]:
        functions = {
            name: Function(each.parameters, self.reader(each.body, each.parameters).formula())
            for name, each in self.definitions.items()
            if each.parameters
        }
        random = {*self._random, *([self.model.variable] if self.model else [])}
        for function in functions.values():
            for mean in (part for part in walk(function.body) if has_head(part, "E", "Var", "P")):
                if both := random & {*function.parameters} & {name.name for name in mean.free}:
                    message = (
                        f"{min(both)} has two readings here: the argument, and the random variable"
                    )
                    raise error_at(mean, f"{message}. Rename the argument", TwoReadings)
        return functions

    @cached_property
    def _random(self) -> dict[str, Laws]:
        variables = {name: each for name, each in self.definitions.items() if each.is_random}
        for name, each in variables.items():
            if others := reached(each.uses, self.definitions) & variables.keys():
                raise InputError(
                    f"the law of {name} cannot hold {min(others)}: random variables are independent"
                )
        return {name: laws_of_variable(each, self._settings) for name, each in variables.items()}

    @cached_property
    def _integers(self) -> set[str]:
        return {variable_name(name) for name in self.claim.integers if name}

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
        """The parametric families of laws in the claim's classes."""
        classes = self.model.classes if self.model else {}
        return [
            f
            for text in _listed(self._given)
            if text and text in classes
            for f in classes[text].families
        ]

    def of_member(self, law: str, diagonal: str | None) -> Problem:
        """The problem for one law from the `families`. InputError if no class admits it."""
        classes = self.model.classes if self.model else {}
        if not any(
            each.admits(law) for name, each in classes.items() if name in _listed(self._given)
        ):
            raise InputError(f"{law} is not in the class")
        return self.problem(law, diagonal)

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
        scope = Scope(
            self.model,
            self._laws(law, "law"),
            self._laws(diagonal, "diagonal"),
            self._settings,
            self._integers,
            {*self._integers, *(n for text in self.claim.assume for n in names_in(text))} - {"E"},
            bool(self.model and self.model.control in {*self._names, *self.definitions}),
            functions=self._functions,
            random=self._random,
        )
        chains = [self.reader(text).chain() for text in self.claim.assume]
        if any(chain.approach for chain in chains):
            raise InputError("an assumption cannot be asymptotic")
        each = list(map(scope.relations, chains))
        assumptions = [relation for relations in each for relation in relations]
        for chain, own in zip(chains, each, strict=True):  # run only to raise on ambiguity
            replace(scope, ties=_ties([r for r in assumptions if r not in own])).relations(chain)
        relations = replace(scope, ties=_ties(assumptions)).relations(self.chain)
        if approach := self.chain.approach:
            relations, assumptions = along(Name(approach.variable.name), relations, assumptions)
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
        means = (part for side in sides for part in walk(side) if has_head(part, "mean"))
        others = [children(mean)[1] for mean in means]
        laws += [
            n
            for n in dict.fromkeys(others)
            if laws_of(n).model is INDEPENDENT and not any(v.depth for v in n.free)
        ]
        for node in laws:
            self._check_law(node, sides)
        counts = [place for side in sides for place in counting_places(side)]
        tending = {self.chain.approach.variable.name} if self.chain.approach else set()
        whole = [
            *map(scope.name, sorted(self._integers - tending)),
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
        """A point that the claim names in `at`. It need not give every variable."""
        names = {Name(spelled_out(name)): text for name, text in values.items()}
        known = {*problem.domain.variables, *problem.domain.definitions, *map(Name, self._settings)}
        if unknown := {name.name for name in names.keys() - known} - _CONTROLS:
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
            named = [
                pair
                for pair in zip(node.head.parameters, node.args, strict=True)
                if is_plain(pair[1])
            ]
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
        used = names_in(claim.statement)
        nodes = [
            node
            for r in (*problem.relations, *problem.domain.assumptions)
            for s in (r.left, r.right)
            for node in walk(s)
        ]
        searched = (
            n.variable.name for n in nodes if isinstance(n, Binder) and n.head in (ROOT, *EXTREMA)
        )
        free = {name.name for relation in problem.relations for name in relation.free}
        unspoken = (
            {*searched}
            - free
            - {v.name for v in problem.domain.definitions}
            - self.definitions.keys()
        )
        heads = [node.head for node in nodes if isinstance(node, Call | Binder)]
        uses_law = any(isinstance(head, Laws) and head.model is self.model for head in heads)
        observables = [head for head in heads if isinstance(head, Observable)]
        for text in (*_listed(self._given), *_listed(claim.diagonal)) if uses_law else ():
            used |= names_in(text or "")
        if self.model and any(observable.takes_control for observable in observables):
            used.add(self.model.control)
        if self.model and any(head in ("density", "ratio") for head in heads):
            used.add(self.model.variable)
        words = {*words_of(self.model), "E", "Var"} if uses_law else set()
        linked = [
            reached(names_in(text), self.definitions) - {*CONSTANTS, *FUNCTIONS}
            for text in claim.assume
        ]
        for _ in range(len(linked) + 1):
            used = reached(used, self.definitions)
            used = used.union(*(names for names in linked if names & (used | words)))
        used -= unspoken  # a root or an extremum is over its own range, of real numbers
        idle = [
            f"the {'definition' if each.typed else 'value'} of {name}"
            for name, each in read_definitions(claim.let, claim.set).items()
            if name not in used
        ]
        idle += [f"that {name} is whole" for name in sorted(self._integers) if name not in used]
        idle += [
            f"the assumption {text}"
            for text, names in zip(claim.assume, linked, strict=True)
            if names and not names & used
        ]
        if self.model and not uses_law and self.model.control not in used:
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

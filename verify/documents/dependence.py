"""The symbols that a reading holds constant, although the author may let them vary."""

import re
from collections.abc import Iterator, Set
from itertools import product, starmap

from verify.documents import prose
from verify.documents.chains import Chain, is_proportion, letters
from verify.documents.conditions import sides_of
from verify.documents.facts import Facts
from verify.documents.readings import Reading
from verify.documents.terms import (
    computes,
    is_defining,
    is_term,
    may_coincide,
    name_of,
    plain_symbols,
    stems,
    symbol_of,
)
from verify.documents.trial import Trial
from verify.syntax.ambiguity import source
from verify.syntax.latex import heads
from verify.syntax.names import CONSTANTS
from verify.syntax.tree import Name, Node, call, children, has_head, walk

_PROPORTIONAL = re.compile(r"\\(?:var)?propto|~")
_NAMES_A_LAW = re.compile(
    r"\s*(\\chi|(\\\w+\s*\{\w+\}(_\S+?)?|(\\\w+ |\\)?[A-Z][A-Za-z]*)\s*(\\left)?[(\[].*[)\]]\s*$)"
)
"""A distribution, such as N(0, 1)."""


def _constant_within_definitions(reading: Reading) -> Iterator[Node]:
    """The symbols that a definition brings under a derivative or an integral, as v = pq does q."""
    abstraction = reading.abstracted[0]
    if not reading.within("diff", "prime", "integral", heads.ANTIDERIVATIVE):
        return
    brought = {symbol for each in abstraction.used for symbol in plain_symbols(each.formula)}
    for term, moving, follows in abstraction.placed:
        if moving and term in brought - moving and not follows:
            yield term


def _is_left_alone(symbol: Node, reading: Reading) -> bool:
    """Whether no definition is put in for it, nor for its square wherever it stands."""
    is_met = any(symbol in side for side in reading.abstracted[2])
    terms = [symbol, *[call("power", symbol, 2)] * (not is_met)]
    return all(each.match(term) is None for each in reading.put_in for term in terms)


def constants(reading: Reading) -> list[str]:
    """What is held constant within its means, derivatives and integrals, but might vary."""
    binders = reading.within("diff", "integral", "sum", "limit", heads.ANTIDERIVATIVE)
    variables = {children(binder)[1] for binder in binders}
    is_judged = reading.facts.setting.directives.model or reading.facts.setting.directives.random
    fixed = set() if is_judged else reading.averaged - reading.varying
    means = (term for mean in reading.within("E", "Var") for term in plain_symbols(mean))
    found = [t for t in means if next(stems(t)) in fixed and t not in variables]
    found += reading.abstracted[0].beside_random
    for binder in binders:
        body, variable, *_ = children(binder)
        terms = (t for t in plain_symbols(body) if variable not in walk(t) and t not in variables)
        unexpanded = (t for t in terms if _is_left_alone(t, reading))
        # An index would show what depends on a sum's variable, unless a definition hides it.
        is_indexed = has_head(binder, "sum", "limit") and variable in walk(body)
        found += (t for t in unexpanded if not is_indexed or reading.facts.explaining(t))
    spellings = reading.abstracted[0].spellings
    brought = (
        text
        for t in _constant_within_definitions(reading)
        for text in spellings.get(t, [source(t)])
    )
    moved = {*map(source, variables)}
    slopes = (node for slope in reading.within("diff") for node in walk(slope))
    laws = ["the law"] * any(has_head(node, "E", "Var") for node in slopes)
    found = [term for term in found if term != Name(reading.unit)]
    return list(
        dict.fromkeys(
            [*map(source, found), *(text for text in brought if text not in moved), *laws]
        )
    )


def has_tied_variable(reading: Reading) -> bool:
    """Whether the paper ties the variable of a derivative or an integral to a constant in it."""
    return any(
        name in walk(body) and name != variable
        for body, variable, *_ in map(children, reading.within("diff", "integral"))
        for definition in reading.facts.explaining(variable)
        if definition.is_stated
        for name in definition.formula.free - {*map(Name, CONSTANTS)}
    )


def _free_symbols(node: Node) -> set[Node]:
    """Its symbols, but for the dummies of integrals, sums, maxima and the like."""
    args = children(node)
    if name_of(node) or symbol_of(node):
        return {*plain_symbols(node)}
    is_binder = has_head(node, *heads.BINDERS - {"diff"})
    count = getattr(getattr(node, "head", None), "variables", int(is_binder))
    body = set().union(*map(_free_symbols, args[:1])) - {*args[1 : 1 + count]}
    return body.union(*map(_free_symbols, args[1 + count :]))


def _inputs(term: Node, facts: Facts) -> set[Node]:
    """The symbols that it depends on, by its latest "let" and in turn by theirs."""
    found = [term]
    for symbol in found:
        if definition := facts.stated_for(symbol):
            found += _free_symbols(definition.formula) - {*found}
    return {*found[1:]}


def _underived(symbol: Node) -> Node:
    """y for y′ and ẏ, which vary if it does."""
    return (
        Name(re.sub("(_prime|_d?dot)+$", "", symbol.name)) if isinstance(symbol, Name) else symbol
    )


def _tied(moving: Set[Node], facts: Facts) -> set[Node]:
    """The inputs of these variables, as T of β = 1/T, and of any fixed symbol that they define."""
    fixed = (name for name in map(Name, facts.constants) if moving & _inputs(name, facts))
    defined = (variable for variable in moving if facts.is_new_variable(variable))
    return set().union(*(_inputs(symbol, facts) for symbol in (*defined, *fixed)))


def against_the_text(trial: Trial) -> str | None:
    """Such as "q constant" after "let q = 1 − p", or "z varying" after "at fixed z".

    The words are too easily misread to overrule a "let", so with both no reading is trusted.
    """
    reading, facts = trial.reading, trial.reading.facts
    abstraction, limit = reading.abstracted[0], trial.limit.partition(" ")[0]
    tending = {Name(v.stem) for v in abstraction.variables.values() if v.name.name == limit}
    for term, bound, follows in abstraction.placed:
        moving, name = bound | tending, name_of(term)
        if not (name and moving) or term in moving or (follows and name not in facts.constants):
            continue
        inputs = {term, *_inputs(term, facts), *_inputs(_underived(term), facts)}
        formulas = (each.formula for symbol in inputs for each in facts.explaining(symbol))
        parts = (part for formula in formulas for part in plain_symbols(formula))
        has_twin = any(map(symbol_of, moving)) and any(
            starmap(may_coincide, product(moving, parts))
        )
        if name in reading.held or has_twin or inputs & (moving | _tied(moving, facts)):
            return f"{source(term)} {'varying' if follows else 'constant'}"
    return next((f"{source(symbol)} constant" for symbol in _proportional(reading)), None)


def bystanders(reading: Reading, *operations: str) -> Iterator[tuple[Node, Node]]:
    """The variable of each such operation, with each other symbol under it or brought by a definition."""
    brought = list(_constant_within_definitions(reading)) if reading.definitions else []
    for body, variable, *_ in map(children, reading.within(*operations)):
        yield from ((variable, s) for s in (*plain_symbols(body), *brought) if s != variable)


def total_operations(reading: Reading) -> list[str]:
    """Those under which other symbols may follow the variable. A ∂ says that they do not."""
    return ["integral", heads.ANTIDERIVATIVE, *["diff"] * ("partial" not in reading.text)]


def may_use_the_chain_rule(reading: Reading) -> bool:
    """Whether a derivative gives a sum, and holds a symbol that may vary too, as r does with x."""
    return any(bystanders(reading, "diff")) and any(has_head(side, "add") for side in reading.sides)


def _is_worked_out(side: Node, symbol: Node) -> bool:
    """Whether it holds a calculation, or an unknown function other than the symbol."""
    functions = {own.stem for own in map(symbol_of, walk(side)) if own and own.is_applied}
    is_unknown_slope = has_head(side, "diff") and is_term(side)
    return bool(functions - {*stems(symbol)}) or (computes(side) and not is_unknown_slope)


def _relates(chain: Chain, variable: Node, symbol: Node, *, is_in_scope: bool) -> bool:
    """Whether it may say how the symbol varies, as ρ ∝ a⁻⁴ and xy′ = 2y do.

    A definition in scope does not, since it has been tried, unless it is of the square. From further away,
    an equation must have just these two symbols on its left, or in all.
    """
    both, sides = letters(f"{source(variable)} {source(symbol)}"), sides_of(chain)
    if not both <= letters(chain.text):
        return False
    if not any(sign.text == "=" for sign in chain.signs):
        return is_proportion(chain) and letters(_PROPORTIONAL.split(chain.sides[0])[0]) <= both
    if any(side and _is_worked_out(side, symbol) for side in sides):
        return False
    if is_in_scope:
        return not (sides[0] and is_defining(sides[0])) or sides[0] == call("power", symbol, 2)
    symbols = [{*plain_symbols(side)} if side else set() for side in sides]
    return {variable, symbol} in (symbols[0], set().union(*symbols))


def _scaling(chain: Chain) -> set[str]:
    """The letters that it gives a scaling law, as ρ ∝ r⁻² and T ∼ 1/a do."""
    left, *law = _PROPORTIONAL.split(chain.text, maxsplit=1)
    is_distribution = law and "propto" not in chain.text and _NAMES_A_LAW.match(law[0])
    return letters(re.split("[(=]", left)[0]) if law and not is_distribution else set()


def _proportional(reading: Reading) -> Iterator[Node]:
    """The symbols with a scaling law that a total derivative or an integral holds constant."""
    setting = reading.facts.setting
    scaling = set().union(*map(_scaling, (*setting.glosses, *setting.earlier, *setting.distant)))
    for _, symbol in bystanders(reading, *total_operations(reading)) if scaling else ():
        yield from [symbol] * (
            letters(source(symbol)) <= scaling and _is_left_alone(symbol, reading)
        )


def may_vary_with_the_variable(reading: Reading) -> bool:
    """Whether the text may let a symbol under a derivative vary, in a way that no definition gives."""
    setting = reading.facts.setting
    pairs, sentences = list(bystanders(reading, "diff")), setting.sentences[-2:]
    scopes = {True: (*setting.glosses, *setting.earlier), False: setting.distant}
    related = (
        _relates(chain, *pair, is_in_scope=is_in_scope)
        for is_in_scope, chains in scopes.items()
        for chain, pair in product(chains, pairs)
    )
    return bool(pairs) and (
        any(map(prose.DEPENDS.search, sentences))
        or any(map(prose.holds_a_quantity_fixed, sentences))
        or any(related)
    )

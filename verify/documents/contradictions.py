"""Whether the text rules out the domain on which a step was found to hold."""

from contextlib import suppress
from dataclasses import replace

from verify.documents.domains import Domain
from verify.documents.readings import Reading
from verify.documents.samples import has_points
from verify.documents.terms import stems
from verify.errors import InputError, Undecided
from verify.judge.claim import Claim
from verify.syntax.printer import to_text
from verify.syntax.tree import Name, Node


def unmet_condition(reading: Reading, domain: Domain, claim: Claim) -> str | None:
    """A condition of the text that no point of the claim's domain meets."""
    abstraction = reading.abstracted[0]
    symbols = {variable.stem for variable in domain.ranges}

    def is_met(condition: Node) -> bool:
        with suppress(InputError, Undecided):
            found = abstraction(condition)
            if found.free - {Name("inf")} <= {variable.name for variable in domain.ranges}:
                return has_points(replace(claim, assume=(*claim.assume, to_text(found))))
        return True

    for cases in reading.facts.latest_conditions:
        if {*stems(cases[0])} <= symbols and not any(map(is_met, cases)):
            return to_text(abstraction(cases[0]))
    return None


def unmet_definitions(reading: Reading, domain: Domain) -> str | None:
    """Definitions such as t = T − T_c that leave the domain, under the conditions on their symbols.

    A symbol of theirs with no range and no definition is taken to be positive.
    """
    abstraction, facts = reading.abstracted[0], reading.facts
    plain = [v.stem for v in domain.ranges if v.shown == v.stem]
    if not (definitions := facts.formulas_for(plain)):
        return None
    symbols = {stem for d in definitions for side in (d.term, d.formula) for stem in stems(side)}
    stated = [c[0] for c in facts.latest_conditions if not c[1:] and {*stems(c[0])} <= symbols]
    with suppress(InputError, Undecided):
        pairs = [(abstraction(d.term), abstraction(d.formula)) for d in definitions]
        pairs = [(term, formula) for term, formula in pairs if isinstance(term, Name)]
        conditions = list(map(abstraction, stated))
        ranged = {name for each in conditions if len(each.free) == 1 for name in each.free}
        unranged = {name for _, formula in pairs for name in formula.free} - ranged
        unranged -= {*dict(pairs), *(variable.name for variable in domain.ranges)}
        equations = [f"{to_text(term)} = {to_text(formula)}" for term, formula in pairs]
        positive = (
            f"{v.name.name} > 0" for v in abstraction.variables.values() if v.name in unranged
        )
        given = (*equations, *map(to_text, conditions), *positive)

        def is_possible(*more: str) -> bool:
            return has_points(Claim("definitions", "0 = 0", assume=(*given, *more)))

        if equations and not is_possible(*domain.assumptions) and is_possible():
            return " and ".join(equations)
    return None

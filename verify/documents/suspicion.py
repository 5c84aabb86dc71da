"""Whether a step that fails was meant as an identity, by the weight of its marks."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from verify.deadline import OutOfTime, within
from verify.documents import dependence, prose
from verify.documents.chains import Chain
from verify.documents.facts import Facts
from verify.documents.failures import Failure
from verify.documents.imaginary import Letter, may_count_with_the_unit
from verify.documents.integration import may_rename_a_constant
from verify.documents.marks import BEST_REPAIR, ENOUGH, Marks, weight
from verify.documents.notation import doubtful_numbers, operands
from verify.documents.readings import Reading, decimals
from verify.documents.repairs import repairs
from verify.documents.scopes import Link
from verify.documents.terms import normalised, plain_symbols, size
from verify.documents.trial import Trial
from verify.documents.variables import counters
from verify.errors import InputError, NoValue, Undecided
from verify.syntax.ambiguity import source
from verify.syntax.latex.heads import PLUS_OR_MINUS
from verify.syntax.tree import Call, Name, Node, Number, children, has_head, walk

_NOT_AS_READ = re.compile(
    r"\\cancel|\}_\{?\s*=\s*[01]\s*\}?|\^\{\s*(\\(mu|nu|rho|sigma|alpha|beta)\s*){2,}\}|\de[-+]\d"
    r"|\.\d+\(\d+\)|\\(Theta|Omega)\s*(\\left)?\(|(\\sum|\{\})\s*'"
    r"|\\int.*d\}?\s*(\\left)?\([^()]*(\^|\\(cos|sin|tan|ln|log|exp))"
)
"""A term marked as gone, upper indices, a power of ten as programs print it, an uncertainty as in
0.511(2), an order of growth, a primed sum, or the differential of a nonlinear formula.
"""
_PIECE = re.compile(r"\\[A-Za-z]+|\d+|\S")
_MOST_REPAIRED = 4
"""The most readings of a step for which a repair is sought."""


def _has_idle_bracket(side: Node) -> bool:
    """Whether a term is a fraction of numbers in brackets, as an integer part or a Legendre symbol is."""
    terms = children(side) if has_head(side, "add") else [side]
    inner = (normalised(term) for term in terms if re.match(r"(\\left)?[(\[]", source(term)))
    return any(has_head(each, "divide") and not each.free for each in inner)


def _are_twins(sides: Sequence[str]) -> bool:
    """Whether they are typed alike but for signs or one number, as two cases are and no step is."""
    first, second = (_PIECE.findall(side) for side in sides)
    changes = [a + b for a, b in zip(first, second, strict=False) if a != b]
    numbers = [change for change in changes if change not in ("+-", "-+")]
    return len(first) == len(second) and not numbers[1:] and all(map(str.isdigit, numbers))


def _may_be_misread(marks: Marks) -> bool:
    link, first = marks.link, marks.first
    if {link.index, link.index + 1} & link.chain.doubtful or _NOT_AS_READ.search(first.text):
        return True
    is_inequality = link.sign.text in "<>≤≥" and not marks.has_stated_domain
    return (
        bool(operands(first))
        or (link.sign.text == "=" and _are_twins(link.sides))
        or (is_inequality and first.facts.leaves_a_range_unread(first.sides))
        or may_rename_a_constant(link, first)
        or dependence.has_tied_variable(first)
        or (dependence.may_vary_with_the_variable(first) and not marks.has_stated_domain)
        or any(
            first.facts.is_in_doubt(s, first.counters)
            for side in first.sides
            for s in plain_symbols(side)
        )
        or any(map(_has_idle_bracket, first.typed))
    )


def _is_identity(chain: Chain, facts: Facts, seconds: float) -> bool:
    with suppress(InputError, NoValue, Undecided):
        trial = Trial(Reading(chain.sides, facts, {}), "=", seconds)
        return trial.seems_to_hold(trial.domains.of("positive", counts=True), [])
    return False


def _may_not_be_real(marks: Marks, seconds: float) -> bool:
    """Whether the step may be about other things than free real numbers."""
    setting, first, facts = marks.link.setting, marks.first, marks.first.facts
    has_own_e = "e" in facts.redefined and any(Name("e") in side.free for side in first.sides)
    return bool(
        setting.is_modular
        or (setting.has_parity and first.symbols & counters(first))
        or (prose.MODULAR.search(setting.paragraph) and not marks.has_stated_domain)
        or may_count_with_the_unit(first.trees)
        or marks.first.symbols & facts.special
        or not all(_is_identity(c, facts, seconds) for c in facts.ties(first.symbols, is_near=True))
        or has_own_e
        or Name("e") in first.sides
    )


def _is_sure_of_its_numbers(trial: Trial) -> bool:
    """Whether each free i or j is read as the text means it, in a step whose meaning is then plain."""
    reading = trial.reading

    def is_plain(letter: Letter) -> bool:
        if letter.name != reading.unit:
            return letter.is_likely_real
        is_open = trial.limit or letter.may_mean_more(counters(reading))
        return letter.is_surely_imaginary and not is_open

    # What fails for real values is no identity of complex ones, but their moduli may be tied.
    return all(map(is_plain, reading.letters)) and not doubtful_numbers(reading, trial.sign)


def _is_premise(link: Link) -> bool:
    """Whether it stands just before the first ⇒ of its display."""
    is_last, later = link.index + 1 == len(link.chain.signs), link.setting.later[:1]
    return is_last and "⇒" not in link.chain.lead and any("⇒" in each.lead for each in later)


def _is_asserted(marks: Marks) -> bool:
    """Whether the step says something definite that the author believes."""
    sign, sides = marks.link.sign.text, marks.first.sides
    if sign == "≈":
        # Only a decimal that stands alone says to how many digits it is meant.
        shown = [side for side in sides if decimals(side) and size(side) == 1]
        return not marks.first.symbols and len(shown) == 1
    is_conversion = all(isinstance(side, Number) for side in sides)
    # With ± on one side only, it says that one of the signs is right, and that may vary.
    is_either = sum(Call(PLUS_OR_MINUS) in walk(side) for side in sides) == 1
    is_convention = marks.defines_a_function and not prose.FIXED_FUNCTION.search(
        marks.link.chain.lead
    )
    return not (
        sign == "≠"
        or is_convention
        or is_conversion
        or is_either
        or _is_premise(marks.link)
        or (marks.is_posed and marks.first.letters)
        or (prose.ASKS_FOR_ROOTS.search(marks.link.chain.lead) and marks.is_posed)
        or prose.DENIES.search(f"{marks.link.chain.lead} {marks.link.setting.remark}")
    )


def _repairs(marks: Marks, failure: Failure, lacking: int, seconds: float) -> list[str | None]:
    """For each side, its text after the smallest edit that repairs the step and has enough weight."""

    def is_enough(new: Reading, kind: str) -> bool:
        return weight(marks.of_a_repair(failure.trial.reading, new, kind)) >= max(lacking, 0)

    found: list[str | None] = [None, None]
    with suppress(OutOfTime):
        within(seconds, partial(repairs, failure, is_enough, found))
    return found


def suspected(marks: Marks, seconds: float) -> tuple[Failure, Sequence[str | None]] | None:
    """The reading under which the step is suspect, and the repair of each side."""
    if _may_be_misread(marks) or _may_not_be_real(marks, seconds) or not _is_asserted(marks):
        return None
    is_exact = any(each.at("holds") and not each.trial.is_rounded for each in marks.failures)
    is_rounded = not is_exact and any(each.trial.is_rounded for each in marks.failures)
    telling = (f for f in marks.failures if f.trial.is_rounded == is_rounded and f.is_telling)
    telling = (f for f in telling if _is_sure_of_its_numbers(f.trial))
    if any(each.at("holds") for each in marks.failures):
        telling = (f for f in telling if not f.trial.reading.choices)  # no stray parse counts then
    if marks.first.has_constants:
        # With a second variable, the constant may have absorbed terms in that alone.
        variables = marks.first.symbols - marks.first.counters - {"c", "C"}
        is_clear = "\\int" in marks.link.chain.sides[0] or len(variables) == 1
        telling = (f for f in telling if is_clear and f.trial.reading.method == "slope")
    weighed = [
        (failure, lacking)
        for failure in sorted(telling, key=lambda failure: failure.trial.is_costly)
        if (lacking := ENOUGH - weight(marks.of(failure))) <= BEST_REPAIR
    ]
    for failure, lacking in weighed[:_MOST_REPAIRED]:
        if any(found := _repairs(marks, failure, lacking, seconds / 2)):
            return failure, found
    for failure, lacking in weighed:
        # A side that is infinite or undefined may have a value where no point was tried.
        is_certain = failure.at("fails") or (
            failure.at("diverges") and not failure.trial.domains.variables
        )
        is_free = marks.has_stated_domain or not dependence.may_use_the_chain_rule(marks.first)
        # Beside an i or a j, a symbol is often an operator or is quantised. Only a repair outweighs that.
        if lacking <= 0 and is_certain and is_free and not failure.trial.reading.letters:
            return failure, (None, None)
    return None

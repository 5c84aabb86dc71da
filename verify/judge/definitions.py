"""What `let` defines: names, functions and independent random variables."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from verify.errors import InputError
from verify.syntax.latex.vocabulary import is_latex
from verify.syntax.names import CONSTANTS, FUNCTIONS, is_symbol
from verify.syntax.reader import identifier, names_in

_HEAD = re.compile(r"(?:let\s+)?([^()=~∼:]+?)\s*(?:\(([^()]*)\))?\s*(:?=|[~∼])(.*)", re.DOTALL)


_LATEX_SIGN = re.compile(r"\A([^=~∼]*?)\\(?:(sim)|coloneqq?|triangleq|equiv)(?![a-z])")
_SIZES = re.compile(r"\\(?:left|right|[bB]igg?[lr]?|[,;!])(?![a-z])")


@dataclass(frozen=True)
class Definition:
    name: str
    body: str
    parameters: tuple[str, ...] = ()
    is_random: bool = False
    """If so, the body is a law."""
    typed: str = ""

    @property
    def uses(self) -> set[str]:
        return names_in(self.body) - {*self.parameters, *[self.name] * self.is_random}


def variable_name(typed: str, taken: Collection[str] = ()) -> str:
    name = identifier(typed)
    if (
        names_in(name) != {name}
        or name in {*CONSTANTS, *taken}
        or (name in FUNCTIONS and not is_symbol(name))
    ):
        raise InputError(f"{typed!r} cannot be the name of a variable")
    return name


def _read(text: str) -> list[Definition]:
    """The definitions in one text. There may be several, as in `z, w ~ normal`."""
    signed = _LATEX_SIGN.sub(lambda sign: sign[1] + ("~" if sign[2] else "="), text)
    if not (found := _HEAD.fullmatch(signed.strip())):
        raise InputError(
            f"write a definition as s = …, H(x) = … or z ~ normal(0, 1), not as {text!r}"
        )
    typed, listed, sign, body = found.groups()
    typed, listed = (part and _SIZES.sub("", part) for part in (typed, listed))
    # A space keeps a body such as `ab` in the language of its head.
    body = f"\\,{body}" if is_latex(text) and not is_latex(body) and sign in ":=" else body
    is_random = sign in "~∼"
    names, parameters = (
        [variable_name(name.strip()) for name in re.split(r",(?![^{]*})", names)]
        if names is not None
        else []
        for names in (typed, listed)
    )
    if (parameters if is_random else names[1:]) or len({*parameters}) < len(parameters):
        raise InputError(
            f"{text!r} does not define one name, or one function of different variables"
        )
    return [Definition(name, body.strip(), tuple(parameters), is_random, text) for name in names]


def read_definitions(texts: Iterable[str], values: Mapping[str, str]) -> dict[str, Definition]:
    """A value that was set is a definition too."""
    given = [Definition(variable_name(name), text) for name, text in values.items()]
    definitions: dict[str, Definition] = {}
    for definition in (*given, *(each for text in texts for each in _read(text))):
        if definitions.setdefault(definition.name, definition) is not definition:
            raise InputError(f"{definition.name} is defined twice")
    return definitions


def reached(names: set[str], definitions: Mapping[str, Definition]) -> set[str]:
    """These names, and all that their definitions lead to."""
    more = names.union(*(definitions[name].uses for name in names & definitions.keys()))
    return names if more == names else reached(more, definitions)

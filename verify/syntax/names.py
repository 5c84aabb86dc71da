"""The names that a formula may use, and how they are spelled."""

import re
import unicodedata

CONSTANTS = {"pi": "pi", "e": "e", "inf": "inf", "oo": "inf", "∞": "inf"}

_INVERTIBLE = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_OF_ONE = "exp log sqrt abs sign cot sec csc coth sech csch erf erfc gamma factorial zeta"
SYNONYMS = {"ln": "log", "Gamma": "gamma", **{f"arc{name}": f"a{name}" for name in _INVERTIBLE}}
FUNCTIONS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys((*_OF_ONE.split(), *_INVERTIBLE, *SYNONYMS, *SYNONYMS.values()), (1,)),
    **dict.fromkeys(("min", "max", "binomial", "stirling2"), (2,)),
}
"""The functions that any formula may use, with the numbers of arguments that each takes."""

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau "
    "upsilon phi chi psi omega"
)
GREEK = _GREEK.split()
_SYMBOL = re.compile(rf"([A-Za-z]|(?i:{'|'.join(GREEK)}))([0-9]|_\w+)?")
# Generic functions, orders of growth, probabilities, entropies, and the usual special functions.
_FUNCTION_LIKE = re.compile(
    r"[fgoOPHBW]|[Pp]hi|[Pp]si|Theta|Omega|([fIJKYHLTU]|[Pp]si|Phi)(\d|_\w+)"
)


def spelled_out(name: str) -> str:
    """The name with a leading Greek letter in Latin: θ_c is theta_c."""
    words = unicodedata.name(unicodedata.normalize("NFKC", name[0])[0], "").split()
    if words[:1] != ["GREEK"]:
        return name
    letter = words[-1].lower().replace("lamda", "lambda")
    return (letter.capitalize() if "CAPITAL" in words else letter) + name[1:]


def is_symbol(name: str) -> bool:
    """Whether a name is one Latin or Greek letter, perhaps with an index.

    Such a name is a parameter without being declared. An unknown word is more likely a typing
    error.
    """
    return _SYMBOL.fullmatch(name) is not None


def is_function_like(name: str) -> bool:
    """Whether mathematicians would read it as a function before a bracket."""
    return _FUNCTION_LIKE.fullmatch(name) is not None

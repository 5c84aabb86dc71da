"""What the words around a display say of it."""

import re
from collections.abc import Iterable, Iterator


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\\\w])(?:{pattern})\b", re.IGNORECASE)


SENTENCE_END = re.compile(r"(?<![a-z]\.[a-z])[.?!]\s")
GLOSS = re.compile(
    r"\W*(where|with|for|if|when|whenever|at|as|since|because|provided|forall|valid)\b|\s*,\s*$"
)
"""Words that start a remark on the formula before them."""
EXPLAINS = re.compile(r"\W*(where|with|by|since|as|because|using|from)\b")
"""Words that start a definition or a reason, and so name no case."""
RESTRICTS = re.compile(r"\b(for|if|when)( \w+){0,3} *(\$|$)", re.IGNORECASE)
"""Words that say for which values a statement is meant."""
CONCLUDES = re.compile(r"⇒|\bthen\b")
"""What stands between a premise and its conclusion."""
CONNECTS = re.compile(r"[\s.,;:]*$|\W*\(|\W*(by|and|or|so|using|from|hence|thus|because)\b")
"""Words that start a new statement, and so are not a unit or other part of the formula before."""
INTRODUCES = _words(
    r"let|defin\w*|denot\w*|set|put|writ(e|ing)|where|with|introduc\w*|consider|take|choose|suppose"
    r"|assume|example|case|if|when"
)
"""Words after which an equation is a definition."""
NAMES = _words(r"let|(re)?defin\w*|denot\w*|set|put|take|consider|writ(e|ing)|introduc\w*")
"""Those of them that introduce a symbol, and not a case."""
STATES_A_CONSTRAINT = _words(
    rf"{INTRODUCES.pattern}|throughout|subject to|constrain\w*|satisf\w+|normali[sz]\w+"
    r"|convention|notation|units"
)
"""Words after which an equation may hold in later sections too."""
TAKES_A_CASE = re.compile(r"\b(if|when|for|at) *(\$|$)|\b(cases?|example)\b", re.IGNORECASE)
"""Words after which a value holds for the moment only."""
LASTS = _words(r"throughout|only|fix\w*|always|henceforth|(now|here) on")
"""Words beside which it holds from then on all the same."""
REPLACES = _words(r"let|(re)?define|instead|consider|now,? (we )?(set|put|take|suppose|assume)")
"""Words after which a definition ends the earlier ones of its symbol."""
NAMES_A_CASE = re.compile(
    r"^\W*((and|but|while|whereas) )?(for|in|before|after\w*)( the)?( [a-z]+){0,2} *\W*$",
    re.IGNORECASE,
)
"""Words such as "and in the second region", after which a symbol has a formula for one case only."""
GIVES_A_VALUE = _words(
    r"let|set\w*|put\w*|substitut\w*|plug\w*|insert\w*|with|where|tak\w*|choos\w*"
)
"""Words after which an inline n = 3 is a value to put in."""
STARTS_AFRESH = _words(
    r"let|define|redefine|denote|put|consider|take|choose|suppose|assume|example|case|if|when|instead"
    r"|otherwise|replac\w+|rescal\w+|renam\w+|similarly|respectively|or|for the (second|third|next|other)"
)
"""Words after which a symbol may get a new definition."""
CARRIES_ON = _words(
    r"\\(eq)?ref|(substitut|plug|insert|apply|combin|simplif|rewrit|evaluat|expand|comput|calculat)\w*"
    r"|(summari[sz]|collect|rearrang|factor|cancel|pull)\w*"
    r"|using|therefore|thus|hence|so|then|finally|becomes?|reads|equals|equivalently|i\.e|that is|written"
    r"|we (can )?(have|get|obtain|find|write)|it follows|yields|such that"
)
"""Words after which a formula for a known symbol follows from its earlier one, and is no second case."""
LISTS = re.compile(r"[\s,;]*(and[\s,]*)?")
"""All that stands between two members of a list."""
POSES_AN_EQUATION = _words(
    r"solv\w*|solutions?|satisf\w*|roots?|(?<!non-)zeros?|conditions?|constraints?|such that|iff?|unless"
    r"|when(ever)?|provided|setting|equat(e|ing)|equations?(?!\W*\\(eq)?ref)|requir\w*|impos\w*|fixed|equals"
    r"|suppos\w*|assum\w*|determin\w*|stationar\w*|critical|vanish\w*|find \w+:"
    r"|optimal|match\w*|for which|look\w* for|coincid\w+|meet|eigenvalue"
    r"|locus|bisector|(line|curve|circle|plane|tangent)s? (is|are)"
)
"""Words after which an equation may be a condition, and no identity."""
ASKS_FOR_ROOTS = _words(
    r"((roots?|zeros?|solutions?) (of|to)|solves?)( the( \w+)? equation)?(?=\W*$)"
)
"""Words directly before an equation that is surely no identity."""
AT_A_POINT = _words(r"at (the|a|this|equilibrium)")
"""Words after which an equation is a condition, unless it gives the value of a function."""
REARRANGES = _words(r"rearrang\w*|invert\w*|solving for(?=\W*(gives|yields|we|$))")
"""Words after which an equation follows from the one above it."""
SYSTEM = _words(r"systems?|equations|both|two|simultaneous\w*|iterat\w+")
"""Words after which it does not."""
NOT_NUMBERS = _words(
    r"matri(x|ces)|operators?|\w*commut\w*|quaternion\w*|Grassmann|tensors?|Pauli|Hermitian|unitary"
    r"|self-?adjoint|G[OU]E"
)
"""Words for objects that need not commute."""
NOT_COMMUTING = _words(
    r"anti-?commut\w*|quaternion\w*|Grassmann|Pauli|Clifford|operators|non-?abelian|elements of (a|the) group"
)
"""Words for such objects that are written in small letters too."""
SPECIAL_FUNCTIONS = _words(r"Bessel|Legendre|Hermite|Laguerre|Chebyshev|polynomials?")
FIXED_FUNCTION = re.compile(
    r"(^\W*|\b(is|of|where|with|using|recall|that) )the (error|gamma|beta|Riemann zeta|digamma) function"
    r"(\W|\$[^$]*\$|\b(which|is|defined|given|as|by)\b)*$",
    re.IGNORECASE,
)
"""The name of a function that all authors now define alike, with no word that announces a variant."""
VECTORS = _words(r"vectors?")
COMPLEX = _words(
    r"complex|imaginary|half[ -]plane|wave ?functions?|amplitudes?|Fourier|characteristic function"
)
CALLS_COMPLEX = _words(r"complex|imaginary(?! unit)|half[ -]plane|unit (dis[ck]|circle)")
"""Words after which a symbol may be complex, even where i is written out."""
REGIME = _words(r"near|large|small|high|low|close to|\\ll")
"""Words that start a new limit."""
SIZE = re.compile(r"\b(large|small|fixed) (\\?[A-Za-z]+)")
"""Words such as "large n". They hold the symbol, which `passages` copies into the prose."""
NOT_FREE = _words(
    r"project\w*|idempotent|spins?|orthogonal|orthonormal|unit (circle|vector|sphere)|vectors?"
    r"|symmetry|binary|a bit|Rademacher|(zero|0) or (one|1)|golden|roots? of unity|Boolean|Legendre symbol"
)
"""Words for symbols that obey unstated relations, such as s² = 1."""
MODULAR = _words(
    r"modulo|in (binary|base)|(finite|binary) fields?|characteristic (two|p)|(^|\. )\s*(over|in) +\\mathbb"
)
"""Words for another arithmetic, in which a sign or a number may differ by right."""
PARITY = _words(r"odd|even(?! (though|if|more|so)\b)|(\\[bp]?)?mod(ulo)?")
"""Words that restrict a whole number to every other value."""
NOT_EXACT = _words(
    r"(first|second|leading|lowest)[ -]order|(neglect|drop|ignor|discard|omit|approximat|regulari[sz])\w*"
    r"|up to|(high|low) temperatures?|in the ([\w-]+ ){0,3}limit|for (very )?(small|large)|Newton|iteration"
    r"|(trapez\w+|Simpson's|midpoint) rule|floating[ -]point|formally|hiding|absorb\w*|line to line"
    r"|principal value|convention|analytic continuation|(from|by|in) (the|a) (\w+ )?tables?"
    r"|per ?cent\w*|in (thousands|millions)"
    r"|Stirling|leading (term|coefficient)s?|keep\w* only|apart from|replac\w+ the sum"
    r"|(weak|strong) (field|coupling)s?|closely spaced|continuum|\\gg|\\ll"
)
"""Words after which = may mean an approximation."""
DESCRIBES_UNKNOWNS = _words(
    r"independen\w+|uncorrelated|even|odd|symmetric|stationary|periodic|i\.?\s?i\.?\s?d|indicators?"
    r"|exchangeable|cent(red|ered)|(mean[ -]zero|zero[ -]mean)|cross[ -]terms?|relabel\w*"
)
"""Words that give unknown functions or random variables a property that a step may use."""
DENIES = _words(
    r"contradict\w*|false|wrong\w*|incorrect\w*|erroneous\w*|mistakes?|fallac\w+|tempt\w+|not (true|hold)"
    r"|not the case|disprove|(find|spot|locate) the (error|flaw)|which should|misprint\w*|typo"
)
"""Words after which the author may not believe the formula."""
CONSTANT_OF_INTEGRATION = re.compile(r"\+\s*([Cc](_\d|')?|(\\\w+)?\{?\s*(const|cst)[^}]*\}?)\s*$")
INTEGRATES = re.compile(
    r"\\int(?!\s*(\\limits)?\s*[_^])|[Ii]ntegrat|antiderivative|primitive"
    r"|(any|new|different|arbitrary|generic) constant|(is|are) arbitrary|arbitrary function"
    r"|[Rr]e(nam|defin|label)|absorb|general solution|[Ss]eparat\w+ (the |of )?variables"
)
"""Signs that any added letter may be a constant of integration."""
SETS_APART = _words(
    r"(with|and) (strict in)?equality|equality (holds|if|iff|when|at)|unless|outside the|except"
)
"""Words before a case that the formula beside it is not about."""
TURNS_ROUND = _words(
    r"otherwise|else|if not|failing (this|that)|(other|remaining|opposite|contrary|complementary) case"
)
"""Words after which a sentence is about the opposite of its conditions."""
ELSEWHERE = re.compile(r"\W*(\\\w+\W*)*(otherwise|elsewhere|else|if not|o[./] ?w)\b")
"""Words after the last case, whose range is only what the others leave."""
ASSUMES = _words(
    r"(let|assume|suppose|fix|take|consider|case( \w{1,3})?)( first| now)?( that)?(?=\W*$)"
)
"""Words before a condition that holds for the rest of its paragraph."""
_OF_CALCULATION = re.compile(
    r"then|hence|thus|so|therefore|now|and|but|finally|first|next|also|moreover|indeed|we|one|it|this|that"
    r"|the|a|an|of|to|out|is|have|has|get|obtain|find|see|note|observe|follows|gives?|yields?|shows?|holds"
    r"|for|all|any|every|real|positive|numbers?|integers?|identity|direct|short|calculation|computation"
    r"|(expand|simplify|comput|calculat|multiply|integrat|differentiat|factor|collect|rearrang)\w*|terms"
    r"|by|parts|square|complet\w*|proof|theorem|lemma|claim",
    re.IGNORECASE,
)


_OF_CONDITIONS = re.compile(
    r"where|with|each|if|when|whenever|provided|valid|let|be|are|suppose|assume|fix|take|since|as|because"
    r"|case|in|consider|here|negative|non|constants?",
    re.IGNORECASE,
)


_QUANTIFIES = re.compile(
    r"((for|let|if|all|any|every|each|and|be|an?|real|positive|integers?|numbers?) )*?"
    r"(for|all|any|every|each|real|positive|integers?|numbers?|then|we have|one has|it holds that)",
    re.IGNORECASE,
)


_FOR_ALL = re.compile(
    r"\b([Ff]or ?|and )(all|any|every|each|arbitrary)\b[a-z -]*"
    r"(\$[^$]*\$|[ ,]|and( (real|positive|negative|non-?\w+|integers?|numbers?))*(?= \$))+"
    r"|\b[Ff]or \$[^$]*dots[^$]*\$"
)
HOLDS_FIXED = _words(r"fix(ed|ing)?|(?<=\{)const|constants?(?! of)|hold(ing)?(?= \$)|held")
_FIXES_AN_EQUATION = re.compile(
    r"(fixed|constant)[a-z ]*\$[^$]*\$|\$[^$]*\$ ((is|be|held|kept) )*(fixed|constant)|\$[^$]*const[^$]*\$"
)
_KEEPS_FIXED = _words(
    r"fix(ed|ing)|(at|for|with|under|kept) constant|hold(ing)?(?= \$)|holding|held|keeping"
)
_FIXED_FORMULA = re.compile(
    r"\$([^$]*)\$ (?:(?:is|be|held|kept) )*(?:fixed|constant)|(?:fixed|fixing|constant) \$([^$]*)\$"
)
_ONE_SYMBOL = re.compile(r"\s*(\\[A-Za-z]+|[A-Za-z])(_\S+|\^2)?\s*([<>].*|\\(in|[lg]eq?)\b.*)?")
DEPENDS = _words(
    r"depend(s|ing|ent)?|var(y|ies|ying)|(is|are) (an? )?(\w+ )?functions? of|implicit\w*"
    r"|conserved|proportional|scal(es|ing) (as|like)"
)
"""Words after which a symbol may be a function of another."""
INLINE_FORMULA = re.compile(r"\$([^$]*)\$")
_RELATION = re.compile(r"[<>=≤≥≠∈]|\\(?:[lgn]eq?|[lg]eqslant|[lg]t|in|notin)\b")


_CASE = re.compile(
    r"\W*((for|if|when|at|in|on|case|with prob\w*)\b|\w+\b(?<!ity|nce|try)(?<!definition)\W*$)"
)
"""A remark such as "for" or "(bosons)". One such as "(linearity)" is a reason."""
_REASON = re.compile(rf"(?!\W*with prob){EXPLAINS.pattern}|\W*({CARRIES_ON.pattern}|expand|cancel)")


def _letters(formulas: Iterable[str]) -> set[str]:
    return {name for formula in formulas for name in re.findall("[A-Za-z]+", formula)}


def _subjects(phrase: str) -> Iterator[str]:
    """What each formula in it is about: x and y in $0 < x, y < c$, and x in $x > c$."""
    for formula in INLINE_FORMULA.findall(phrase):
        sides = _RELATION.split(formula)
        yield from sides[1:-1] or [side for side in sides if _letters([side])][:1]


def quantified(sentence: str) -> tuple[set[str], set[str]]:
    """The symbols that words such as "for all real" range over, and those in their bounds too."""
    phrases = " ".join(found[0] for found in _FOR_ALL.finditer(sentence))
    return _letters(_subjects(phrases)), _letters(INLINE_FORMULA.findall(phrases))


def held_fixed(sentence: str) -> list[str]:
    """The formulas that it may hold fixed."""
    if not HOLDS_FIXED.search(sentence):
        return []
    others = (found[0] for found in INLINE_FORMULA.finditer(sentence) if "=" not in found[0])
    equations = (found[0] for found in _FIXES_AN_EQUATION.finditer(sentence))
    phrases = (re.sub(r"\\text\w*\s*\{[^{}$]*\}", " ", each) for each in (*others, *equations))
    return [
        each for phrase in phrases for subject in _subjects(phrase) for each in subject.split(",")
    ]


def holds_a_quantity_fixed(sentence: str) -> bool:
    """Whether it may hold fixed what is no single symbol, as "at fixed charge" and "βμ fixed" do."""
    named = _FIXED_FORMULA.findall(sentence)
    is_symbol = (_ONE_SYMBOL.fullmatch(before or after) for before, after in named)
    return bool(_KEEPS_FIXED.search(sentence)) and not (named and all(is_symbol))


def is_aside(lead: str) -> bool:
    """Whether these words start a remark, and not a statement that the next line may go on with."""
    goes_on = re.search(r"\b(so|hence|thus|then|therefore|and)\b", lead)
    return bool(re.search("[A-Za-z]", lead)) and not goes_on


def are_cases(first: str, second: str) -> bool:
    """Whether the remarks on two lines name two cases, so that the second line does not follow."""
    words = [re.findall(r"[A-Za-z]+", each) for each in (first, second)]
    are_parallel = len(words[0]) == len(words[1]) > 1 and words[0][-1] == words[1][-1]
    are_named = are_parallel or all(map(_CASE.match, (first, second)))
    is_announced = _CASE.match(first) and re.search(r"(\b(and|but|while|whereas)|,)\W*$", first)
    has_reason = any(map(_REASON.match, (first, second)))
    return bool((are_named and not has_reason) or is_announced or ELSEWHERE.match(second))


def _plain_words(text: str) -> list[str]:
    markup = r"\$[^$]*\$|\\\(.*?\\\)|\\(?!eqref|ref)[A-Za-z]+(\{\w+\*?\})?"
    return re.findall(r"[A-Za-z]+", re.sub(markup, " ", text))


def is_neutral(lead: str) -> bool:
    """Whether these words only announce a calculation, and so state no fact that it may use."""
    return all(map(_OF_CALCULATION.fullmatch, _plain_words(lead)))


def only_conditions(text: str) -> bool:
    """Whether these words only assume conditions and announce a calculation."""
    words = (word for word in _plain_words(text) if word[1:])
    return all(_OF_CALCULATION.fullmatch(w) or _OF_CONDITIONS.fullmatch(w) for w in words)


def only_quantifies(text: str) -> bool:
    """Whether these words say of the formula that follows only that it holds on a domain."""
    return bool(_QUANTIFIES.fullmatch(" ".join(_plain_words(text))))

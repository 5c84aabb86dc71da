"""What TeX's commands stand for."""

import re

from verify.syntax.names import FUNCTIONS, GREEK, SYNONYMS


def _commands(meaning: str, names: str) -> dict[str, str]:
    return {f"\\{name}": meaning for name in names.split()}


def is_latex(text: str) -> bool:
    return "\\" in text or "_{" in text


TOKEN = re.compile(r"\\(?:operatorname|tag|hspace|vspace)\*|\\[A-Za-z]+|\\.|\s+|.", re.DOTALL)

VARIANTS = {f"\\var{name}": name for name in ("epsilon", "phi", "theta", "rho", "kappa", "sigma")}
LETTERS = {
    **{f"\\{name}": name for small in (*GREEK, "pi") for name in (small, small.capitalize())},
    **VARIANTS,
    "\\ell": "ell",
    "\\imath": "i",
    "\\jmath": "j",
    "\\hbar": "h_bar",
    "\\varpi": "pi_var",
    "\\infty": "inf",
    "∞": "inf",
}

SIGNS = {
    **_commands("≤", "le leq leqslant leqq"),
    **_commands("≥", "ge geq geqslant geqq"),
    **_commands("≠", "ne neq"),
    **_commands("≈", "approx simeq"),
    **_commands(":=", "coloneqq coloneq triangleq doteq"),
    **_commands("→", "to rightarrow longrightarrow"),
    **_commands("↓", "downarrow searrow"),
    **_commands("↑", "uparrow nearrow"),
    **_commands("*", "cdot times ast cdotp"),
    **_commands("…", "ldots cdots dots dotsb dotsc dotsm vdots ddots"),
    **_commands("⇒", "Rightarrow Longrightarrow implies Leftrightarrow Longleftrightarrow iff"),
    **_commands("\\frac", "dfrac tfrac cfrac nicefrac sfrac"),
    **_commands("\\binom", "dbinom tbinom"),
    **_commands("\\\\", "cr newline"),
    **_commands("|", "vert lvert rvert"),
    **_commands("‖", "| Vert lVert rVert"),
    **_commands("{", "{ lbrace"),
    **_commands("}", "} rbrace"),
    "\\lt": "<",
    "\\gt": ">",
    "\\sim": "~",
    "\\lesssim": "≲",
    "\\gtrsim": "≳",
    "\\asymp": "≍",
    "\\eqqcolon": "=:",
    "\\pm": "±",
    "\\mp": "∓",
    "\\div": "/",
    "\\in": "∈",
    "\\colon": ":",
    "\\lbrack": "[",
    "\\rbrack": "]",
    "\\langle": "⟨",
    "\\rangle": "⟩",
    "\\%": "%",
    "\\lfloor": "⌊",
    "\\rfloor": "⌋",
    "\\lceil": "⌈",
    "\\rceil": "⌉",
    "\\slash": "/",
    "−": "-",
    "–": "-",
    "·": "*",
    "⋅": "*",
    "×": "*",
    "∼": "~",
    "′": "'",
    "’": "'",
    "∑": "\\sum",
    "∏": "\\prod",
    "∫": "\\int",
    "∂": "\\partial",
}
"""For each way to type a sign, the one spelling that it has in a layout."""
COMPOUND_SIGNS = {":=": ":=", "=:": "=:", "<=": "≤", ">=": "≥", "->": "→", "\\not=": "≠"}

RELATIONS = {*"=<>≤≥≠≈~≲≳≍"}
"""The relation signs that the judge knows."""
DEFINING = {":=", "=:", "\\equiv"}
ARROWS = {"→": 0, "↓": 1, "↑": -1}
"""Each arrow's side of approach: 1 from above, −1 from below, 0 from both."""
ARROW_COMMANDS = {"→": "\\to", "↓": "\\downarrow", "↑": "\\uparrow"}
OTHER_RELATIONS = {
    *ARROWS,
    "∈",
    *_commands("", "propto subset subseteq supset supseteq notin ll gg mapsto cong perp not"),
    *_commands("", "prec preceq succ succeq leftarrow gets xrightarrow rightsquigarrow overset"),
}

OPENING = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉"}
BARS = ("|", "‖")
SIZE = re.compile(r"\\(?:m?(left)|m?(right)|middle|[bB]igg?(?:(l)|(r)|m)?)")

TOUCHING, BLANK, THIN, WIDE = range(4)
"""How far an atom is from the one before. TeX does not show a blank, but it tells what was meant."""
SPACES = {
    **dict.fromkeys(("\\,", "\\:", "\\;", "\\>", "\\ ", "\\\n", "\\\t", "~"), THIN),
    **dict.fromkeys(("\\thinspace", "\\medspace", "\\thickspace", "\\enspace"), THIN),
    **dict.fromkeys(("\\quad", "\\qquad", "\\eqno", "\\hspace", "\\hspace*", "\\hfill"), WIDE),
}
INVISIBLE = {
    *_commands("", "! / displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits"),
    *_commands("", "nonumber notag relax allowbreak nobreak mathstrut strut qedhere protect"),
    *_commands("", "small footnotesize scriptsize tiny large Large normalsize xspace"),
    *_commands("", "IEEEnonumber IEEEyesnumber IEEEyessubnumber IEEEnosubnumber"),
    "$",
}
WITH_UNUSED_OPTION = ("\\displaybreak", "\\allowdisplaybreaks", "\\MoveEqLeft")
WITH_UNUSED_ARGUMENT = {
    *_commands("", "label tag tag* phantom hphantom vphantom color textcolor"),
    *_commands("", "hspace hspace* vspace vspace* noalign scalebox cancelto"),
}
TRANSPARENT = {
    *_commands("", "boxed smash ensuremath mathop mathrel mathbin mathord mathopen mathclose"),
    *_commands("", "mathinner lefteqn substack mathclap mathllap mathrlap shoveleft shoveright"),
    *_commands("", "underbrace overbrace cancel"),
}
"""Commands that are read as just their argument."""

FONTS = {
    **_commands("upright", "mathrm mathsf mathtt mathit mathup"),
    **_commands("operator", "operatorname operatorname*"),
    **_commands("bf", "mathbf boldsymbol bm pmb textbf"),
    **_commands("cal", "mathcal mathscr"),
    **_commands("bb", "mathbb mathds mathbbm Bbb"),
    **_commands("frak", "mathfrak"),
}
FONT_SWITCHES = {**_commands("upright", "rm sf tt it"), "\\bf": "bf", "\\cal": "cal"}
TEXT = {*_commands("", "text textrm textnormal textup textit textsf textsc emph mbox hbox")}
PROSE = {*_commands("", "eqref ref cref Cref cite footnote")}
CONNECTIVES = {"and", "as", "at", "by", "else", "for", "if", "iff", "in", "on", "or", "so", "then"}
CONNECTIVES |= {"when", "where", "whenever", "with", "otherwise", "since", "mod", "hence", "thus"}
ACCENTS = {
    **_commands("bar", "bar overline widebar"),
    **_commands("hat", "hat widehat"),
    **_commands("tilde", "tilde widetilde"),
    **_commands("bf", "vec overrightarrow"),
    **{f"\\{name}": name for name in ("dot", "ddot", "check", "breve", "underline", "mathring")},
}

FUNCTION_NAMES = {
    **{name: SYNONYMS.get(name, name) for name in FUNCTIONS if name.lower() not in GREEK},
    **{f"ar{name}": f"a{name}" for name in ("sinh", "cosh", "tanh")},
    "sgn": "sign",
}
"""The functions whose argument needs no brackets, each with its head in the tree."""
OPERATOR_WORDS = {
    *FUNCTION_NAMES.keys() - {"sqrt"},
    *("lim", "limsup", "liminf", "sup", "inf", "arg", "det", "dim", "deg", "gcd", "lg", "Pr"),
    *("tr", "Tr", "Var", "Cov", "argmax", "argmin"),
}
r"""Words that may also be typed as commands, such as \sin and \lim."""

ALIGNMENTS = {"aligned", "alignedat", "split", "gathered", "multlined", "subarray"}
ALIGNMENTS |= {"align", "alignat", "equation", "eqnarray", "gather", "multline", "flalign"}
"""Environments that only break lines."""
WITH_COLUMNS = {"array", "alignat", "alignedat", "subarray"}

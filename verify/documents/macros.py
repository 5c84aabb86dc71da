"""Expand the author's macros, and follow \\input. TeX is never run, and the work is bounded."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from verify.documents.source import Folder, Token, tokens
from verify.documents.stream import Stream, text_of
from verify.errors import InputError

_LEAST_BUDGET = 300_000
_BUDGET_PER_BYTE = 10
"""Expansion may make this many tokens for each byte of source, beyond `_LEAST_BUDGET`."""
_MOST_FILES = 2000
_FROZEN = "\0"
r"""Prefixed to a command that \let has copied, so that no later redefinition applies to it."""
_PROTECTED = {"begin", "end", "label", "left", "right", "[", "]", "par", "input", "chapter"}
_PROTECTED |= {"section", "subsection", "subsubsection", "equation", "align", "proof", "document"}
"""Commands and environments whose redefinitions are ignored, as changing only their looks."""
_CONDITIONALS = {"if", "ifx", "ifnum", "ifdim", "ifodd", "ifcase", "ifcat", "ifcsname", "ifpdf"}
_CONDITIONALS |= {"ifmmode", "ifvmode", "ifhmode", "ifinner", "iftrue", "iffalse", "ifdefined"}
_USUAL = r"""
\providecommand\dd{\mathrm{d}} \providecommand\norm[1]{\|#1\|} \let\bgroup={ \let\egroup=}
"""
"""Macros that every document starts with. Its own definitions replace them."""


@dataclass(frozen=True)
class Macro:
    body: Sequence[Token]
    ends: Sequence[tuple[str, ...]] = ()
    """For each argument, the tokens that end it. If none do, it is one token or group."""
    defaults: dict[int, Sequence[Token]] = field(default_factory=dict)
    """The default of each optional argument, by position."""
    prefix: tuple[str, ...] = ()
    r"""The tokens that \def requires before the first argument."""
    takes_size: bool = False
    """Whether a star or a size may come first."""

    def expanded(self, use: Token, stream: Stream) -> list[Token]:
        if self.takes_size and not stream.accepts("*"):
            stream.option()
        for text in self.prefix:
            stream.accepts(text)
        args: list[Sequence[Token]] = []
        for index, ends in enumerate(self.ends):
            given = (
                stream.option()
                if index in self.defaults
                else stream.until(*ends)
                if ends
                else stream.argument()
            )
            args.append(self.defaults[index] if given is None else given)
        found: list[Token] = []
        for token in self.body:
            if token.text[0] != "#" or not token.text[1:]:
                found.append(Token(token.text, use.file, use.line))
            elif token.text[1] == "#":
                found.append(Token(token.text[1:], use.file, use.line))
            elif int(token.text[1]) <= len(args):
                found += args[int(token.text[1]) - 1]
        return found


class _Expander:
    def __init__(self, folder: Folder) -> None:
        self._folder, self._stream = folder, Stream([*tokens(_USUAL, ""), *folder.start()])
        self._macros: dict[str, Macro] = {}
        self._outer: list[dict[str, Macro | None]] = []
        """For each open group, the meanings that its end restores."""
        self._are_groups: list[bool] = []
        self._switches: dict[str, bool] = {}
        self._spent = self._files = 0
        self._handlers: dict[str, Callable[[Token], list[Token] | None]] = {
            f"\\{name}": handler
            for names, handler in {
                "newcommand renewcommand providecommand DeclareRobustCommand": self._command,
                "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand": self._document_command,
                "def gdef edef xdef": self._def,
                "let": self._let,
                "DeclareMathOperator": self._operator,
                "DeclarePairedDelimiter": self._delimiters,
                "newenvironment renewenvironment": self._new_environment,
                "begin end": self._environment,
                "input include subfile import subimport": self._input,
                "usepackage RequirePackage": self._package,
                "endinput": self._end_input,
                "newif": self._new_switch,
                " ".join(_CONDITIONALS): self._conditional,
                "else fi": self._branch_end,
            }.items()
            for name in names.split()
        }

    def all(self) -> list[Token]:
        found: list[Token] = []
        while self._stream:
            token = self._stream.take()
            if token.text in ("{", "}", "\\begingroup", "\\endgroup"):
                self._group(token, is_argument=bool(found) and found[-1].text[0] == "\\")
                found += [token] * (token.text in "{}")
            elif token.text[0] != "\\":
                found.append(
                    token._replace(text=token.text[1:]) if token.text[0] == _FROZEN else token
                )
            elif token.text in self._macros:
                self._push_expansion(token, self._macros[token.text].expanded(token, self._stream))
            elif token.text in self._handlers:
                found += self._handlers[token.text](token) or ()
            else:
                found.append(token)
        return found

    def _group(self, token: Token, *, is_argument: bool) -> None:
        """Open or close a scope of definitions. Braces just after an unknown command make none."""
        if token.text in ("{", "\\begingroup"):
            self._are_groups.append(token.text != "{" or not is_argument)
            self._outer += [{}] * self._are_groups[-1]
        elif self._are_groups and self._are_groups.pop():
            self._restore()

    def _restore(self) -> None:
        for command, macro in self._outer.pop().items() if self._outer else ():
            self._macros.pop(command, None)
            self._macros |= {command: macro} if macro else {}

    def _push_expansion(self, cause: Token, new: Sequence[Token]) -> None:
        """Put an expansion back to be read, and charge it to the budget."""
        self._spend(cause, len(new) + 1)
        self._stream.put_back(new)

    def _spend(self, cause: Token, count: int) -> None:
        self._spent += count
        if self._spent > _LEAST_BUDGET + _BUDGET_PER_BYTE * self._folder.size:
            raise InputError(
                f"{cause.place}: {cause.text} expands without end, or beyond the limit"
            )

    def _define(self, name: str, macro: Macro) -> None:
        if re.sub(r"^\\((begin|end) )?|\*$", "", name) not in _PROTECTED and name[:1] == "\\":
            if self._outer:
                self._outer[-1].setdefault(name, self._macros.get(name))
            self._macros[name] = macro

    def _name(self) -> str:
        self._stream.accepts("*")
        return text_of(self._stream.argument())

    def _signature(self) -> Callable[[Sequence[Token]], Macro]:
        r"""Read the [count][default] of \newcommand, and return a function from body to macro."""
        count = text_of(self._stream.option() or ())
        default = self._stream.option()
        ends = [()] * (int(count) if re.fullmatch("[0-9]", count) else 0)
        return lambda body: Macro(body, ends, {} if default is None else {0: default})

    def _command(self, token: Token) -> None:
        name, macro = self._name(), self._signature()(self._stream.argument())
        is_ours = name in self._macros and all(not each.file for each in self._macros[name].body)
        if token.text != "\\providecommand" or name not in self._macros or is_ours:
            self._define(name, macro)

    def _document_command(self, _: Token) -> None:
        name, kinds, body = self._name(), text_of(self._stream.argument()), self._stream.argument()
        listed = list(re.finditer(r"m|O\{([^{}]*)\}|(\S)", kinds))
        if not any(kind[2] for kind in listed):
            defaults = {k: tokens(kind[1], "") for k, kind in enumerate(listed) if kind[0] != "m"}
            self._define(name, Macro(body, [()] * len(listed), dict(defaults)))

    def _def(self, token: Token) -> None:
        name, parts = self._name(), [list[str]()]
        self._stream.skip_blanks()
        for each in self._stream.until("{"):
            if each.text[0] == "#":
                parts.append([])
            elif not each.text.isspace() or not parts[-1]:
                parts[-1].append(each.text)
        prefix, *ends = map(tuple, parts)
        body = self._stream.until("}")
        if token.text[1] in "ex":
            plain = {key: macro.body for key, macro in self._macros.items() if not macro.ends}
            body = [part for each in body for part in plain.get(each.text, [each])]
            self._spend(token, len(body))
        self._define(name, Macro(body, ends, prefix=prefix))
        for saved in self._outer if token.text[1] in "gx" else ():
            saved.pop(name, None)

    def _let(self, _: Token) -> None:
        name = self._name()
        self._stream.accepts("=")
        self._stream.skip_blanks()
        meaning = self._stream.take()
        if meaning.text in ("\\relax", "\\undefined", "\\@undefined"):
            self._macros.pop(name, None)
        elif meaning.text:
            frozen = meaning._replace(
                text=_FROZEN * (meaning.text not in self._handlers) + meaning.text
            )
            self._define(name, self._macros.get(meaning.text, Macro([frozen])))

    def _operator(self, token: Token) -> None:
        name, shown = self._name(), self._stream.argument()
        self._define(
            name, Macro([*tokens("\\operatorname{", token.file), *shown, token._replace(text="}")])
        )

    def _delimiters(self, token: Token) -> None:
        name, left, right = self._name(), self._stream.argument(), self._stream.argument()
        opening, argument, closing = (token._replace(text=t) for t in ("\\left", "#1", "\\right"))
        self._define(
            name, Macro([opening, *left, argument, closing, *right], [()], takes_size=True)
        )

    def _new_environment(self, _: Token) -> None:
        name, with_body = self._name(), self._signature()
        self._define(f"\\begin {name}", with_body(self._stream.argument()))
        self._define(f"\\end {name}", Macro(self._stream.argument()))

    def _environment(self, token: Token) -> list[Token]:
        r"""Expand an author's environment. Any other's \begin{name} becomes a single token."""
        name = text_of(self._stream.argument())
        if macro := self._macros.get(f"{token.text} {name}"):
            self._push_expansion(token, macro.expanded(token, self._stream))
            return []
        if token.text == "\\begin":
            self._outer.append({})
        else:
            self._restore()
        return [token._replace(text=f"{token.text}{{{name}}}")]

    def _input(self, token: Token) -> None:
        self._stream.skip_blanks()
        if self._stream.next.text == "{":
            parts = [self._stream.argument() for _ in range(1 + token.text.endswith("import"))]
        else:
            parts = [[]]
            while self._stream.next.text.strip() and self._stream.next.text[0] not in "\\%":
                parts[0].append(self._stream.take())
        pieces = (
            self._macros[t.text].body if t.text in self._macros else [t] for p in parts for t in p
        )
        self._read(token, "".join(map(text_of, pieces)).strip('"'), ".tex")

    def _package(self, token: Token) -> None:
        self._stream.option()
        for name in reversed(text_of(self._stream.argument()).split(",")):
            self._read(token, name.strip(), ".sty")

    def _read(self, token: Token, name: str, suffix: str) -> None:
        self._files += 1
        if self._files > _MOST_FILES:
            raise InputError(
                f"{token.place}: more than {_MOST_FILES} files are read; does one include itself?"
            )
        found = self._folder.included(name, suffix, token)
        if token.text == "\\subfile":
            found = [each for each in found if each.text != "document"]
        self._stream.put_back(found)

    def _end_input(self, token: Token) -> None:
        while self._stream and self._stream.next.file == token.file:
            self._stream.take()

    def _new_switch(self, token: Token) -> None:
        name = self._name()
        self._switches[name], self._handlers[name] = False, self._conditional
        for value in ("true", "false"):
            self._handlers[f"\\{name[3:]}{value}"] = self._set_switch

    def _set_switch(self, token: Token) -> None:
        name = re.sub("(true|false)$", "", token.text[1:])
        self._switches[f"\\if{name}"] = token.text.endswith("true")

    def _conditional(self, token: Token) -> None:
        """Skip the first branch if the test fails. A test that needs TeX is taken as true."""
        holds = self._switches.get(token.text, token.text != "\\iffalse")
        if token.text == "\\ifdefined":
            holds = self._name() in self._macros
        elif token.text == "\\ifx":
            first, second = (self._macros.get(self._name()) for _ in range(2))
            holds = (first and text_of(first.body)) == (second and text_of(second.body))
        elif token.text in ("\\if", "\\ifnum"):
            start = [self._stream.take() for _ in range(4)]
            self._stream.put_back([each for each in start if each.text])
            holds = not re.match(r"0(?!0|=0)|(\d)=(?!\1)\d", text_of(start))
        if not holds:
            self._skip_branch("\\else", "\\fi")

    def _branch_end(self, token: Token) -> None:
        if token.text == "\\else":
            self._skip_branch("\\fi")

    def _skip_branch(self, *ends: str) -> None:
        depth = 0
        while self._stream and not ((text := self._stream.take().text) in ends and not depth):
            depth += (text[1:] in _CONDITIONALS or text in self._switches) and text[0] == "\\"
            depth -= text == "\\fi"


def expanded(folder: Folder) -> list[Token]:
    return _Expander(folder).all()

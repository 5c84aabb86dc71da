"""A document's files as tokens, each with its place. Nothing outside its folder is read."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from verify.errors import InputError

MAX_BYTES = 20_000_000
DIRECTIVE = "%spinverify:"
PARAGRAPH = "\\par"
_MARKDOWN = (".md", ".markdown", ".qmd", ".rmd", ".txt")
_LATEX = (".tex", ".ltx", ".latex")
_HEADINGS = ("chapter", "section", "subsection", "subsubsection")

_TOKEN = re.compile(
    r"""
    %+[ \t]*spinverify[ \t]*:(?P<directive>[^\n\0]*)\0?
    | (?P<unread>
        %[^\n]*(?:\n[ \t]*(?![ \t]*\n))?
        | \\verb\*?(?P<mark>[^A-Za-z\s])[^\n]*?(?P=mark)
        | \\(?:url|href)\{[^}\n]*\}
        | \\begin\{(?P<code>[vV]erbatim\*?|lstlisting|minted|comment|filecontents\*?)\}
            (?:.*?\\end\{(?P=code)\}|.*)
    )
    | (?P<paragraph>[ \t]*\n[ \t]*\n\s*)
    | \\[A-Za-z@]+ | \\. | \#+[1-9] | \$\$ | [A-Za-z]+ | \s+ | .
    """,
    re.VERBOSE | re.DOTALL,
)
_COMMENT_DIRECTIVE = re.compile(
    r"<!--\s*spinverify[ ]*:(?P<directive>(?:(?!<!--|\n\s*\n).)*?(?=-->)|[^\n]*)(?:-->)?", re.DOTALL
)
"""One that is not closed within its paragraph ends with its line."""
_MARKDOWN_PART = re.compile(
    _COMMENT_DIRECTIVE.pattern
    + r"""
    | <!--.*?(?:-->|\Z) | <pre\b.*?</pre> | ~~[^\n]+?~~
    | (?<!\$)\$`(?P<inline>[^`\n]+)`\$ | (?P<ticks>`+)[^\n]+?(?P=ticks) | (?P<display>\$\$.*?\$\$)
    | \\(?:input|include|usepackage|endinput|if[a-z]{2,}|end\{document\})
    | ^(?P<level>\#+)[ ](?:(?!<!--)[^\n])*
    | (?P<quote>^>) | (?P<kept>\\.|^[ ]*%[ ]*spinverify[ ]*:[^\n]*) | (?P<percent>%)
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_LAST_COMMENT = re.compile(r"(?<!\\)%.*\$\$\Z")
"""In LaTeX it would hide the end of its display."""
_OPTIONS = re.compile(r"\A(:\w+:.*\n)+")
"""The lines such as `:label: name` at the top of a MyST block."""
_QUOTE = re.compile(r"^[ ]*(>[ ]?)+", re.MULTILINE)


class Token(NamedTuple):
    text: str
    file: str
    line: int

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


def tokens(text: str, file: str) -> list[Token]:
    found, line = [], 1
    for token in _TOKEN.finditer(text):
        if token["directive"] is not None:
            found.append(Token(DIRECTIVE + token["directive"].strip(), file, line))
        elif token["unread"] is None:
            found.append(Token(PARAGRAPH if token["paragraph"] else token[0], file, line))
        line += token[0].count("\n")
    return found


def _without_code(text: str, file: str, notes: list[str]) -> str:
    """Markdown with its blocks of code blanked, and a block of `math` as a display."""
    lines = text.split("\n")
    # A lone = within a display would underline a heading.
    for block in MarkdownIt().disable(["inline", "lheading"]).parse(text):
        if block.type in ("fence", "code_block") and block.map:
            start, stop = block.map
            content = _OPTIONS.sub(lambda found: "\n" * found[0].count("\n"), block.content)
            new = f"$$\n{content}$$" * (block.info.strip(" {}") == "math")
            lines[start:stop] = (new.split("\n") + [""] * (stop - start))[: stop - start]
            if block.type == "code_block" and "$$" in block.content:
                notes.append(
                    f"{file}:{start + 1}: this block was not read: its indent makes it code"
                )
    return "\n".join(lines)


def _as_directive(comment: re.Match[str]) -> str:
    """A NUL ends it, so that it does not take in the rest of its line."""
    return f"{DIRECTIVE}{' '.join(comment['directive'].split())}\0" + "\n" * comment[0].count("\n")


def _as_latex(part: re.Match[str]) -> str:
    """The LaTeX for a piece of Markdown, with as many lines, so that line numbers stay right."""
    if part["directive"] is not None:
        return _as_directive(part)
    if part["display"]:
        text = _LAST_COMMENT.sub("$$", part["display"].replace("\\_", "_"))
        text = _COMMENT_DIRECTIVE.sub(_as_directive, text)
        quote = _QUOTE.match(part.string, part.string.rfind("\n", 0, part.start()) + 1)
        depth = quote[0].count(">") if quote else 0
        return re.sub(rf"(?m)^( *>){{0,{depth}}}", "", text)
    if part["inline"]:
        return f"${part['inline']}$"
    if part["level"]:
        return f"\\{_HEADINGS[min(len(part['level']), len(_HEADINGS)) - 1]}{{}}"
    return part["kept"] or ("\\%" if part["percent"] else " " + "\n" * part[0].count("\n"))


@dataclass
class Folder:
    """The folder of the main file, from which all the document's files are read."""

    main: Path
    notes: list[str] = field(default_factory=list)
    size: int = 0
    """The bytes read so far."""

    def read(self, path: Path) -> list[Token]:
        try:
            if not path.is_file():
                raise InputError(f"{path} is not a file")
            self.size += path.stat().st_size
            if self.size > MAX_BYTES:
                raise InputError(f"with {path}, the document is beyond {MAX_BYTES // 10**6} MB")
            # Prose in another encoding does no harm, and a formula with a lost sign is not read.
            text = path.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}") from None
        if "\0" in text:
            raise InputError(f"{path} is not UTF-8 text")
        if path == self.main and path.suffix.lower() in _MARKDOWN:
            text = _MARKDOWN_PART.sub(_as_latex, _without_code(text, str(path), self.notes))
        return tokens(text, str(path))

    def start(self) -> list[Token]:
        if self.main.suffix.lower() not in (*_LATEX, *_MARKDOWN):
            raise InputError(f"{self.main} is neither LaTeX (.tex) nor Markdown (.md)")
        return self.read(self.main)

    def included(self, name: str, suffix: str, by: Token) -> list[Token]:
        """The tokens of an included file or package, or none unless it lies within the folder."""
        paths = [Path(os.path.normpath(self.main.parent / each)) for each in (name + suffix, name)]
        root = self.main.parent.resolve()
        inside = [path for path in paths if Path(os.path.realpath(path)).is_relative_to(root)]
        found = next(filter(os.path.isfile, inside if suffix == ".tex" else inside[:1]), None)
        if not found and suffix == ".tex":
            is_missing = len(inside) == len(paths)
            why = "it was not found" if is_missing else "it is outside the document's folder"
            self.notes.append(f"{by.place}: {name} was not read: {why}")
        return self.read(found) if found else []

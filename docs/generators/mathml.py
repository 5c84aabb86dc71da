"""A MkDocs hook that typesets the mathematics as MathML, so that the manual needs no network."""

import html
import re

from latex2mathml.converter import convert

_MATHEMATICS = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)


def on_page_content(content, **_):
    def typeset(match):
        display = "block" if match[1] == "div" else "inline"
        mathml = convert(html.unescape(match[2]), display=display)
        return f'<{match[1]} class="arithmatex">{mathml}</{match[1]}>'

    return _MATHEMATICS.sub(typeset, content)

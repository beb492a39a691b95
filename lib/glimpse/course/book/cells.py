"""A notebook's cells as HTML. Equations become MathML, which browsers draw themselves."""

import re
from collections.abc import Container, Iterator
from html import escape
from itertools import groupby
from typing import Any

import mistune
import pygments
from latex2mathml.converter import convert
from nbformat.v4 import new_output
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

FORMATTER = HtmlFormatter(style="friendly", nobackground=True)


class Renderer(mistune.HTMLRenderer):
    """It lists the headings as it goes. A link to a notebook leads to its page, if it is among the `pages`."""

    def __init__(self, pages: Container[str] = (), trusted: bool = False) -> None:
        super().__init__(escape=not trusted)
        self.pages = pages
        self.headings = list[tuple[int, str, str]]()
        self.markdown = mistune.create_markdown(renderer=self, plugins=["table", "math"])

    def html(self, text: str) -> str:
        return str(self.markdown(text))

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        anchor = f"section-{len(self.headings)}"
        self.headings.append((level, anchor, re.sub("<[^>]+>", "", text)))
        return super().heading(text, level, id=anchor)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if "://" in url:
            return super().link(text, url, title)
        page = url.removesuffix(".ipynb")
        return super().link(text, f"{page}.html", title) if page in self.pages else text

    def text(self, text: str) -> str:
        return re.sub(r"\[[-+.\d]+, [-+.\d]+\]", r'<span class="interval">\g<0></span>', super().text(text))

    def block_code(self, code: str, info: str | None = None) -> str:
        return highlighted(code) if info == "python" else super().block_code(code)

    def inline_math(self, text: str) -> str:
        return _mathml(text, "inline")

    def block_math(self, text: str) -> str:
        formula, _, number = text.partition(r"\tag{")
        label = f"<span>({escape(number.strip().removesuffix('}'))})</span>" if number else ""
        return f'<div class="equation">{_mathml(formula, "block")}{label}</div>\n'


def _mathml(formula: str, display: str) -> str:
    """A browser would stretch a norm's bars to the tallest thing in the line, which LaTeX does not."""
    return str(convert(formula, display=display)).replace("<mo>&#x02016;", '<mo stretchy="false">&#x02016;')


def highlighted(code: str) -> str:
    return str(pygments.highlight(code, PythonLexer(), FORMATTER))


def cell_html(cell: Any, renderer: Renderer) -> Iterator[str]:
    tags = cell.metadata.get("tags", [])
    if cell.cell_type == "markdown":
        yield renderer.html(cell.source)
    elif cell.cell_type == "code":
        note = '<p class="note">This run replaced those with:</p>' if "injected-parameters" in tags else ""
        yield f'{note}<div class="input">{highlighted(cell.source)}</div>'
        caption = renderer.headings[-1][2] if renderer.headings else ""
        if outputs := "".join(_output(output, caption) for output in _coalesced(cell.outputs)):
            yield f'<div class="output">{outputs}</div>'


def _coalesced(outputs: list[Any]) -> Iterator[Any]:
    """A kernel sends printed text in pieces, which may end anywhere."""
    for name, group in groupby(outputs, lambda output: output.get("name")):
        pieces = list(group)
        yield from [new_output("stream", name=name, text="".join(it.text for it in pieces))] if name else pieces


def _output(output: Any, caption: str) -> str:
    """Outputs may hold users' names, so their Markdown is not trusted. pandas escapes its own tables."""
    data = output.get("data", {})
    if output.output_type == "error":
        return f'<pre class="error">{escape(f"{output.ename}: {output.evalue}")}</pre>'
    if output.output_type == "stream":
        lines = [line for line in output.text.split("\n") if "\r" not in line]  # a progress bar redraws its line
        return f"<pre>{escape(text)}</pre>" if (text := "\n".join(lines).strip("\n")) else ""
    for kind in ("image/gif", "image/png"):
        if kind in data:
            return f'<img src="data:{kind};base64,{data[kind].strip()}" alt="Figure: {caption}">'
    if "text/markdown" in data:
        return Renderer().html(data["text/markdown"])
    return str(data.get("text/html") or f"<pre>{escape(data.get('text/plain', ''))}</pre>")

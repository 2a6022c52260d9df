"""Markdown with LaTeX, turned into HTML that needs no script and no network."""

import html
import re
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from math_core import LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from analysis.report.page import links

PHONE_LINE = 30  # characters of code
_mathml = LatexToMathML().convert_with_local_state


def to_html(markdown: str, parts: re.Pattern[str] | None = None, inline: bool = False) -> str:
    """Convert Markdown. With `parts`, a pattern from `links`, mentions and citations are linked."""
    render = _parser().renderInline if inline else _parser().render
    markup = render(markdown, {"parts": parts})
    # A browser would break the line between a formula and the full stop or value that follows it.
    formula = r"<math>(?:(?!</math>).)*</math>(?:[.,;:)]+| = [^\s<]+)"
    return re.sub(formula, r'<span style="white-space:nowrap">\g<0></span>', markup)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True})
    parser.enable(["table", "smartquotes"]).use(dollarmath_plugin, allow_labels=False)
    # A link may run over the end of a line, but never through a character of a user's text.
    parser.disable(["newline", "text_join"])
    parser.add_render_rule("text", _text)
    parser.add_render_rule("text_special", _text)
    parser.add_render_rule("code_inline", _code)
    parser.add_render_rule("table_open", lambda *_: '<div class="scroll" tabindex="0"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    parser.add_render_rule("math_inline", _inline)
    parser.add_render_rule("math_block", _equation)
    return parser


def _text(_: Any, tokens: list[Any], position: int, options: Any, env: dict[str, Any]) -> str:
    text = html.escape(tokens[position].content, quote=False)
    inside_link = sum(token.nesting for token in tokens[:position] if token.tag == "a")
    return links.add(text, env["parts"]) if env["parts"] and not inside_link else text


def _code(_: Any, tokens: list[Any], position: int, *rest: Any) -> str:
    """Keep short code on one line. A command may wrap, though not after an option's hyphens."""
    code = tokens[position].content
    markup = html.escape(code)
    if len(code) <= PHONE_LINE:
        return f'<code class="short">{markup}</code>'
    markup, options = re.subn(r"(?<!\S)--[a-z]{1,12}\b", r"<span>\g<0></span>", markup)
    return f'<code class="{"command" if options else "long"}">{markup}</code>'


def _inline(_: Any, tokens: list[Any], position: int, *rest: Any) -> str:
    return str(_mathml(tokens[position].content, displaystyle=False))


def _equation(_: Any, tokens: list[Any], position: int, *rest: Any) -> str:
    """Return a displayed equation. A closing \\tag{1.2} becomes its number and its anchor."""
    latex, *tag = re.split(r"\\tag\{([\d.]+)\}\s*$", tokens[position].content)
    formula = f'<div class="scroll" tabindex="0">{_mathml(latex, displaystyle=True)}</div>'
    if not tag:
        return f'<div class="equation">{formula}</div>\n'
    link = f'<a class="tag" href="#equation-{tag[0]}">({tag[0]})</a>'
    return f'<div class="equation" id="equation-{tag[0]}">{formula}{link}</div>\n'

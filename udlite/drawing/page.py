"""Trees in HTML: captioned figures, and the self-contained page that holds them."""

from collections.abc import Mapping
from html import escape

from udlite.drawing.svg import FONTS, draw_svg, is_mirrored
from udlite.drawing.tree import Tree, harmless

# The server's front page shares this.
STYLE = f"""\
:root {{
  color-scheme: light dark; --desk: #f5f6f8; --paper: #fff; --ink: #1c2330; --rule: #dfe3ea;
}}
@media screen and (prefers-color-scheme: dark) {{
  :root {{ --desk: #12151b; --paper: #1b2029; --ink: #e4e8ef; --rule: #303745; }}
}}
body {{
  margin: 0 auto; padding: 1.5rem; max-width: 84rem;
  background: var(--desk); color: var(--ink); font: 1rem/1.5 {FONTS};
}}
h2 {{ margin: 1.4em 0 .6em; font-size: 1.1rem; overflow-wrap: anywhere; }}
.udlite-sentence {{
  padding: .9rem 1.1rem; border: 1px solid var(--rule); border-radius: .6rem;
  background: var(--paper); break-inside: avoid;
}}
.udlite-tree g g text {{ paint-order: stroke; stroke: var(--paper); stroke-width: 2px; }}
.udlite-tree > g:hover path {{ stroke-width: 2.4; }}
.udlite-tree > g:hover text {{ font-weight: 700; opacity: 1; }}
@media print {{
  body {{ max-width: none; padding: 0; background: none; }}
  .udlite-tree {{ max-width: 100% !important; height: auto; }}
}}
"""

PAGE_START = f"""\
<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Dependency trees</title>
<style>
{STYLE}
.udlite-metadata {{ display: grid; grid-template-columns: fit-content(40%) 1fr; gap: 0 1em; }}
.udlite-metadata > * {{ margin: 0; overflow-wrap: anywhere; }}
.udlite-metadata dt {{ font-weight: 600; }}
</style>
</head>
<body>
"""
SECTION_END = "</section>\n"
PAGE_END = "</body>\n</html>\n"


def draw_opening(id: str | None, language: str | None, metadata: Mapping[str, str]) -> str:
    """The start of a document's section, which SECTION_END closes."""
    start = f'<section lang="{_text(language)}">\n' if language else "<section>\n"
    return start + (f"<h2>{_text(id)}</h2>\n" if id else "") + draw_metadata(metadata)


def draw_metadata(metadata: Mapping[str, str]) -> str:
    pairs = "".join(f"<dt>{_text(n)}</dt><dd>{_text(v)}</dd>" for n, v in metadata.items() if v)
    return pairs and f'<dl class="udlite-metadata">{pairs}</dl>\n'


def _text(text: str) -> str:
    return escape(harmless(text))


def draw_figure(tree: Tree) -> str:
    """A captioned tree that scrolls sideways. Its styles are inline, as a notebook needs."""
    name = f'<small dir="ltr" style="opacity:.72">{_text(tree.id)}</small>&ensp;' if tree.id else ""
    # The last two classes keep notebooks from reading `$5 or $6` as mathematics.
    return (
        '<figure class="udlite-sentence tex2jax_ignore mathjax_ignore" style="margin:0 0 1em" '
        f'dir="{"rtl" if is_mirrored(tree) else "ltr"}">\n'
        '<figcaption style="margin-bottom:.4em;overflow-wrap:anywhere">'
        f"{name}{_text(tree.text)}</figcaption>\n"
        f'<div style="overflow-x:auto">\n{draw_svg(tree)}\n</div>\n</figure>\n'
    )

"""A Sphinx extension that makes the web pages lean, and fit for a phone."""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx_exercise.nodes import solution_node

# Jupyter Book always loads these. Thebe is loaded twice, which raises a script error.
_UNUSED = re.compile("thebe|sphinx-design|design-tabs", re.IGNORECASE)
# The theme fetches its icons three ways, and its style sheet is enough. The script is 1.5 MB,
# and the preloads fail in a page that is opened as a file.
_ICONS_AGAIN = re.compile(
    r'<link rel="preload" as="font"[^>]*>|<script src="[^"]*/fontawesome/[^"]*"></script>'
)


def offer_phone_pictures(app: Sphinx, tree: nodes.document, page: str) -> None:
    """Let a narrow screen take the version of a figure whose panels are stacked."""
    if app.builder.name != "html":
        return
    for figure in tree.findall(nodes.figure):
        for name in figure["names"]:
            if (Path(app.srcdir) / "book" / "_static" / "phone" / f"{name}.png").exists():
                image = next(figure.findall(nodes.image))
                url = "../" * page.count("/") + f"_static/phone/{name}.png"
                source = f'<picture><source media="screen and (max-width: 540px)" srcset="{url}">'
                before, after = (nodes.raw("", s, format="html") for s in (source, "</picture>"))
                image.replace_self([before, image.deepcopy(), after])


def title_solutions_plainly(app: Sphinx, tree: nodes.document, page: str) -> None:
    """The title is what opens a solution, and a link in it would take the click."""
    if app.builder.name == "html":
        for solution in tree.findall(solution_node):
            solution[0][:] = [nodes.Text("Solution")]


def drop_unused_files(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: object
) -> None:
    for kind in ["script_files", "css_files"]:
        files = context.get(kind, [])
        context[kind] = [f for f in files if not _UNUSED.search(f"{f.filename}{f.attributes}")]


def load_icons_once(app: Sphinx, failure: Exception | None) -> None:
    for page in Path(app.outdir).rglob("*.html"):
        page.write_text(_ICONS_AGAIN.sub("", page.read_text(encoding="utf-8")), encoding="utf-8")


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", offer_phone_pictures)
    app.connect("doctree-resolved", title_solutions_plainly)
    app.connect("html-page-context", drop_unused_files, priority=900)
    app.connect("build-finished", load_icons_once)

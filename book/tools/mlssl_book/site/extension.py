"""A Sphinx extension for playgrounds, links to dropped pages, and some faults of the theme."""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.parsers.rst import Directive
from sphinx.addnodes import pending_xref

from mlssl_book.chapters.dropped import page_name


def setup(app: Any) -> dict[str, bool]:
    app.add_directive("playground", PlaygroundDirective)
    app.connect("html-page-context", _add_playground_script)
    for name in ("dropped_pages", "dropped_labels"):
        app.add_config_value(name, {}, "env")
    app.connect("doctree-read", _unlink_dropped)
    app.connect("builder-inited", _share_html_handlers)
    app.connect("html-page-context", _tidy_page, priority=900)
    app.setup_extension("mlssl_book.site.search")
    return {"parallel_read_safe": True, "parallel_write_safe": False}


class PlaygroundDirective(Directive):
    """What `playground(example)` is to a chapter, for a page of prose."""

    required_arguments = 1
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        from mlssl_lib.plotting import playground_html  # slow to import

        try:
            return [nodes.raw("", playground_html(self.arguments[0]), format="html")]
        except ValueError as error:
            raise self.error(str(error)) from None


def _add_playground_script(
    app: Any, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if '<div class="playground ' in context.get("body", ""):
        from mlssl_lib.plotting import page_script

        script = Path(app.outdir, "_static", "playgrounds.js")
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_text(page_script(), encoding="utf-8")
        app.add_js_file(script.name, loading_method="defer")
        app.add_css_file("playground/playground.css")


def _unlink_dropped(app: Any, doctree: Any) -> None:
    """A reference to what the contents leave out becomes text. Any other must still resolve."""
    for link in list(doctree.findall(pending_xref)):
        target = link["reftarget"]
        text = app.config.dropped_labels.get(target)
        if link["reftype"] in ("myst", "doc"):
            text = text or app.config.dropped_pages.get(page_name(target))
        if text:
            own_words = link.get("refexplicit") and link.astext()
            link.replace_self(nodes.Text(own_words or text))


def _share_html_handlers(app: Any) -> None:
    """Without the HTML writer's handlers, the one-page build stops at the first theorem."""
    handlers = app.registry.translation_handlers
    handlers["singlehtml"] = {**handlers["html"], **handlers.get("singlehtml", {})}


def _tidy_page(app: Any, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    # Thebe is not used, and its script is declared twice, which is an error on every page.
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes.get('body')}".lower()
    ]
    # A folded cell's aria-label hides its visible text from a screen reader.
    if "body" in context:
        context["body"] = re.sub(r'<summary aria-label="[^"]*"', "<summary", context["body"])
        # The list of references holds no item that a screen reader knows as one.
        context["body"] = context["body"].replace('role="doc-biblioentry"', 'role="listitem"')

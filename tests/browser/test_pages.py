"""Every page, on a desktop from a server's sub-path, and on a phone in the dark from file://."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from mlssl_lib._files import SOURCES

PARTS = yaml.safe_load((SOURCES / "_toc.yml").read_text())["parts"]
PAGES = ["index", *(chapter["file"] for part in PARTS for chapter in part["chapters"])]
PHONE = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}

FAULTS = r"""() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const prose = document.querySelector('article').cloneNode(true);
    prose.querySelectorAll('pre, code, script, style, mjx-container').forEach(e => e.remove());
    const raw = /.{0,30}(\$\$|\$\\|\\[a-z]{3,}|\{[a-z:]+\}`|np\.float).{0,30}/g;
    return [
        ...all('article .math').filter(node => !node.querySelector('mjx-container')),
        ...all('mjx-merror, mjx-container [style*="color: red"]'),
        ...all('img').filter(image => !image.naturalWidth),
        ...all('article img').filter(image => image.alt.length < 20 || /\.png$/.test(image.alt)),
        ...all('.cell_output img').filter(e => !e.closest('figure')?.querySelector('figcaption')),
    ].map(node => node.outerHTML.slice(0, 150))
     .concat(prose.textContent.match(raw) ?? []);
}"""

AXE = """async () => {
    // Judge the page at rest: after its folds have opened, and the theme's delayed work is done.
    await Promise.allSettled(document.getAnimations().map(animation => animation.finished));
    await new Promise(requestAnimationFrame);
    await new Promise(done => setTimeout(done, 500));
    const scope = {include: 'article', exclude: 'mjx-container'};
    const {violations} = await axe.run(scope, {preload: false, resultTypes: ['violations']});
    return violations.filter(found => ['serious', 'critical'].includes(found.impact))
        .map(({id, nodes: [node]}) => `${id}: ${node.html.slice(0, 150)} ${node.failureSummary}`);
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def served(site):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(QuietHandler, directory=site.parent)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        server.shutdown()


@pytest.mark.parametrize("device", ["desktop", "phone"])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_works(name, device, visit, axe, site, served):
    if device == "phone":
        page, problems = visit(f"{site.as_uri()}/{name}.html", **PHONE)
    else:
        page, problems = visit(f"{served}/{name}.html")
    page.evaluate(
        "document.querySelectorAll('article details').forEach(fold => { fold.open = true; })"
    )
    page.evaluate(
        "document.querySelectorAll('.toggle-hidden .toggle-button').forEach(e => e.click())"
    )
    assert page.evaluate(FAULTS) == []
    assert page.evaluate(
        "document.documentElement.scrollWidth <= document.documentElement.clientWidth"
    )

    for widget in page.locator(".frames").all():
        slider, shown = widget.locator("input"), widget.locator("img:visible")
        slider.press("Home")
        pictures, length = [shown.get_attribute("src")], slider.bounding_box()["width"]
        for _ in range(int(slider.get_attribute("max"))):
            slider.press("ArrowRight")
            pictures.append(shown.get_attribute("src"))
            assert slider.bounding_box()["width"] == pytest.approx(length, abs=1)
        assert len(set(pictures)) > max(1, len(pictures) / 2), (
            "the control barely changes its figure"
        )
        assert widget.locator("output").inner_text() == shown.get_attribute("data-value")

    page.evaluate(axe)
    assert page.evaluate(AXE) == []
    assert problems == []


@pytest.mark.parametrize("device", ["desktop", "phone"])
def test_search_finds_a_chapter(device, visit, site, served):
    page, problems = visit(
        f"{site.as_uri() if device == 'phone' else served}/search.html?q=tangent"
    )
    page.wait_for_selector("ul.search a[href*='cccp.html']")
    assert problems == []


def test_the_menu_opens_on_a_phone(visit, site):
    page, _ = visit((site / "index.html").as_uri(), **PHONE)
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-sidebar-primary a[href*='cccp.html']").click()
    page.wait_for_url("**/cccp.html")

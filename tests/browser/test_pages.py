"""Every page, on a phone in the dark and on a desktop, from file:// and a server's sub-path."""

import re
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mlssl_lib._utils.files import SOURCES

PAGES = ["index", *re.findall(r"- file: (\S+)", (SOURCES / "_toc.yml").read_text())]
#: Between them, these have each kind of slider, playground, table and fold.
TYPICAL = ["index", "book/manual/teaching", "book/assignments/a1_metrics_page"]
TYPICAL += [f"notebooks/{name}" for name in ("cccp", "scapc", "counting")]
PHONE = {"viewport": {"width": 360, "height": 800}, "color_scheme": "dark"}
DESKTOP = {"viewport": {"width": 1280, "height": 720}, "color_scheme": "light"}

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

UNFOLD = """async () => {
    document.querySelectorAll('article details').forEach(fold => { fold.open = true; });
    document.querySelectorAll('.toggle-hidden .toggle-button').forEach(e => e.click());
    await window.playgrounds?.ready;
}"""

# Folds slide open, and a wider window slides the sidebar in, which narrows the article as it goes.
STILL = """async () => {
    const moving = () => document.getAnimations().filter(each => each.playState == 'running');
    while (moving().length) await Promise.allSettled(moving().map(each => each.finished));
}"""

# The theme does some of its work, such as letting the keyboard reach a wide box, after a delay.
REST = """async () => {
    await new Promise(requestAnimationFrame);
    await new Promise(done => setTimeout(done, 500));
}"""

FRAME = """widget => {
    const shown = [...widget.querySelectorAll('img')].filter(image => image.checkVisibility());
    return {
        pictures: shown.map(image => image.src),
        named: widget.querySelector('output').innerText == shown[0].dataset.value,
        length: widget.querySelector('input').getBoundingClientRect().width,
    };
}"""

# Most of a page's nodes would only cost axe time.
THIN = """() => {
    // Formulas are not judged: leave an empty box of each one's size.
    const formulas = [...document.querySelectorAll('mjx-math')];
    formulas.map(e => [e.getBoundingClientRect(), parseFloat(getComputedStyle(e).fontSize)])
        .forEach(([{width, height}, em], i) => {
            formulas[i].style.width = `${width / em}em`;
            formulas[i].style.height = `${height / em}em`;
            formulas[i].replaceChildren();
        });
    document.querySelectorAll('mjx-assistive-mml').forEach(e => e.remove());
    // A token of code takes its colours from its class and its boxes: keep one of each kind.
    const kind = e => e ? `${e.tagName}.${e.className} ${kind(e.parentElement)}` : '';
    const seen = new Set();
    for (const token of document.querySelectorAll('.highlight pre > span')) {
        if (seen.has(kind(token))) token.replaceWith(token.textContent);
        else seen.add(kind(token));
    }
    document.querySelector('article').normalize();
}"""

AXE = """async () => {
    const scope = {include: 'article', exclude: 'mjx-container'};
    const {violations} = await axe.run(scope, {preload: false, resultTypes: ['violations']});
    return violations.filter(found => ['serious', 'critical'].includes(found.impact))
        .map(({id, nodes: [node]}) => `${id}: ${node.html.slice(0, 150)} ${node.failureSummary}`);
}"""

OUT_OF_REACH = """() => {
    const all = selector => [...document.querySelectorAll(`article :is(${selector})`)];
    const scrolls = e =>
        e.scrollWidth > e.clientWidth + 3 && getComputedStyle(e).overflowX == 'auto';
    const boxes = e => e.matches('article') ? [] : [e, ...boxes(e.parentElement)];
    const cutOff = e => e.getBoundingClientRect().right > innerWidth + 3 && !boxes(e).some(scrolls);
    return [
        ...all('mjx-math, table, img').filter(cutOff),
        ...all('div, span, pre, mjx-container')
            .filter(e => scrolls(e) && !e.matches('.more-left, .more-right')),
        ...all('span.more-right').filter(e => e.clientWidth < e.parentElement.clientWidth / 2),
        ...all('.picture').filter(scrolls),
    ].map(node => node.outerHTML.slice(0, 150));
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


def become(page, viewport, color_scheme):
    """Change device, and return when nothing on the page moves any more."""
    page.set_viewport_size(viewport)
    page.emulate_media(color_scheme=color_scheme)
    page.wait_for_function(
        "theme => document.documentElement.dataset.theme == theme", arg=color_scheme
    )
    page.evaluate(STILL)


def check_fit(page, device):
    become(page, **device)
    page.evaluate(REST)
    assert page.evaluate(OUT_OF_REACH) == [], device
    root = "document.documentElement"
    assert page.evaluate(f"{root}.scrollWidth <= {root}.clientWidth"), device


def check_slider(page, widget):
    slider = widget.query_selector("input")
    slider.press("Home")
    frames = [widget.evaluate(FRAME)]
    for _ in range(int(slider.get_attribute("max"))):
        page.keyboard.press("ArrowRight")
        frames.append(widget.evaluate(FRAME))
    for frame in frames:
        assert len(frame["pictures"]) == 1 and frame["named"]
        assert frame["length"] == pytest.approx(frames[0]["length"], abs=1)
    different = len({frame["pictures"][0] for frame in frames})
    assert different > max(1, len(frames) / 2), "the control barely changes its figure"


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_typeset_and_fits_a_phone(name, visit, site):
    page, problems = visit(f"{site.as_uri()}/{name}.html", **PHONE)
    page.evaluate(UNFOLD)
    assert page.evaluate(FAULTS) == []
    assert page.locator(".playground").count() == page.locator(".pg-board:has(path)").count()
    check_fit(page, PHONE)
    assert problems == []


@pytest.mark.parametrize(
    "name", [n if n in TYPICAL else pytest.param(n, marks=pytest.mark.exhaustive) for n in PAGES]
)
def test_a_pages_sliders_work_and_it_is_accessible(name, visit, axe, site):
    page, problems = visit(f"{site.as_uri()}/{name}.html", **PHONE)
    page.evaluate(UNFOLD)
    for device in (PHONE, DESKTOP):
        check_fit(page, device)
        for widget in page.query_selector_all(".frames"):
            check_slider(page, widget)

    page.evaluate(THIN)
    page.evaluate(axe)
    for device in (DESKTOP, PHONE):
        become(page, **device)
        page.evaluate(REST)
        assert page.evaluate(AXE) == [], device
    assert problems == []


@pytest.mark.parametrize("name", ["index", "book/api", "book/manual/book", "notebooks/cccp"])
def test_a_page_at_each_depth_loads_from_a_servers_sub_path(name, visit, served):
    page, problems = visit(f"{served}/{name}.html")
    page.evaluate(UNFOLD)
    assert page.evaluate(FAULTS) == [] and problems == []


@pytest.mark.parametrize("device", ["desktop", "phone"])
def test_search_shows_an_excerpt_and_marks_the_word_on_the_page(device, visit, site, served):
    page, problems = visit(
        f"{site.as_uri() if device == 'phone' else served}/search.html?q=tangents"
    )
    result = page.locator("ul.search li:has(a[href*='cccp.html'])").first
    assert result.locator(".context .highlighted").first.inner_text().lower().startswith("tangent")
    assert 40 < len(result.locator(".context").inner_text()) < 300
    result.locator("a").click()
    page.wait_for_url("**/cccp.html*")
    assert page.locator("article .highlighted").first.inner_text().lower() == "tangent"
    assert problems == []


def test_search_puts_a_definition_first_and_finds_a_symbol(visit, site):
    for query, first in [("ARI", "glossary"), ("rand index", "glossary"), ("η", "notation")]:
        page, problems = visit(f"{site.as_uri()}/search.html?q={query}")
        result = page.locator("ul.search li").first
        assert f"{first}.html" in result.locator("a").get_attribute("href"), query
        assert query.lower() in result.locator(".context").inner_text().lower() and not problems
    page.locator("ul.search a[href*='competitive_agglomeration']").first.wait_for()


def test_a_figure_follows_both_of_its_controls(visit, site):
    page, problems = visit((site / "notebooks/symmetric_hinge.html").as_uri())
    shown = page.locator(".frames img:visible")
    assert shown.get_attribute("alt").endswith("C2: 0, C1: 20")
    page.locator(".frames input").press("End")
    page.locator(".frames").get_by_role("button", name="0.1").click()
    assert shown.get_attribute("alt").endswith("C2: 0.3, C1: 0.1") and problems == []
    page.emulate_media(media="print")
    assert shown.get_attribute("alt").endswith("C2: 0.02, C1: 20")


def test_a_figure_plays_to_its_end(visit, site):
    page, problems = visit((site / "notebooks/cccp.html").as_uri())
    frames = page.locator(".frames:has(.play)")
    frames.get_by_role("button", name="Play").click()
    frames.get_by_role("button", name="Play").wait_for()  # it said Pause in between
    slider = frames.locator("input")
    assert slider.input_value() == slider.get_attribute("max") and problems == []


def test_each_drawer_opens_on_a_phone_and_closes_behind_a_link(visit, site):
    page, _ = visit((site / "index.html").as_uri(), **PHONE)
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-sidebar-primary a[href*='cccp.html']").click()
    page.wait_for_url("**/cccp.html")
    page.locator(".secondary-toggle:visible").click()
    page.locator("dialog[open] a[href='#summary']").click()
    assert page.locator("dialog[open]").count() == 0
    page.wait_for_function(
        "Math.abs(document.getElementById('summary').getBoundingClientRect().top) < 150"
    )


def test_a_figure_on_a_phone_opens_whole_and_is_legible_at_a_tap(visit, site):
    page, _ = visit((site / "notebooks/fuzzy_c_means.html").as_uri(), **PHONE)
    picture = page.locator(".frames .picture").first
    assert picture.locator("img:visible").bounding_box()["width"] <= 360
    picture.click()
    page.locator(".frames + .scroll-hint").wait_for()
    # A figure is 6.4 inches wide, and its small text 10 points high.
    assert picture.locator("img:visible").bounding_box()["width"] / 6.4 / 72 * 10 >= 10


def test_any_part_of_a_solutions_title_opens_that_solution_alone(visit, site):
    page, problems = visit((site / "notebooks/afcc.html").as_uri())
    solutions = page.locator("div.solution")
    shut = "all => all.map(solution => solution.matches('.toggle-hidden'))"
    for number in range(count := solutions.count()):
        title = solutions.nth(number).locator("> .admonition-title")
        for part in (title, title.locator("a").first, title.locator("button")):
            part.click()
            assert solutions.evaluate_all(shut) == [n != number for n in range(count)]
            part.click()
            assert all(solutions.evaluate_all(shut))
    assert count >= 3 and problems == []


def copied(page, buttons):
    """What each copy button puts on the clipboard."""
    return page.locator(buttons).evaluate_all("""buttons => buttons.map(button => {
        let text;
        document.addEventListener('copy', () => {
            text = [...document.querySelectorAll('textarea[readonly]')].at(-1).value;
        }, {once: true});
        button.click();
        return text;
    })""")


@pytest.mark.parametrize("name", ["fuzzy_c_means", "s3vm"])
def test_a_pages_code_runs_when_pasted_in_order(name, visit, site, tmp_path):
    page, _ = visit((site / f"notebooks/{name}.html").as_uri())
    page.wait_for_selector(".copybtn", state="attached")
    (tmp_path / "pasted.py").write_text("\n".join(copied(page, ".cell_input .copybtn")), "utf-8")
    assert "seed = 0" in (tmp_path / "pasted.py").read_text("utf-8")
    subprocess.run([sys.executable, "pasted.py"], cwd=tmp_path, check=True)


def test_the_tours_unfolded_code_runs_when_pasted(visit, site):
    page, _ = visit((site / "notebooks/tour.html").as_uri())
    page.wait_for_selector(".copybtn", state="attached")
    exec("\n".join(copied(page, ".cell > .cell_input .copybtn")), {})


def test_the_copy_button_drops_prompts_and_output(visit, site):
    page, _ = visit((site / "book/api.html").as_uri())
    page.wait_for_selector(".copybtn", state="attached")
    example = next(text for text in copied(page, ".doctest .copybtn") if "PCKMeans(" in text)
    exec(example, {})
    assert example.startswith("from ") and example.rstrip().endswith(".size)")
    page, _ = visit((site / "book/manual/contributing.html").as_uri())
    page.wait_for_selector(".copybtn", state="attached")
    assert copied(page, ".copybtn")[0].startswith("mlssl data fetch\nmlssl reproduce")

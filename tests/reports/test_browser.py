"""The pages, and the formgrader's view of an inert notebook, in a real browser."""

import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import nbformat
import pytest

from fitmark.reports.class_report import class_report
from fitmark.reports.feedback_page import Section, feedback_page
from fitmark.reports.inert import inert_cell
from fitmark.results import Note, Part, StudentResult

from . import hostile
from .samples import (
    code,
    link,
    markdown,
    plot,
    printed,
    question,
    shown,
    simulated_class,
    student,
    table,
    whole_page,
)

ACTIVE = "script, iframe, object, embed, form, input, textarea, video, base, link, meta, style"
HANDLERS = """() => [...document.querySelectorAll('main *, .rendered_html *')]
    .flatMap(e => e.getAttributeNames()).filter(name => name.startsWith('on'))"""


@pytest.fixture
def site(page):
    """Serves one page on loopback, and records every other request in `site.asked`."""

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in ("/", "/favicon.ico"):
                server.asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(server.html.encode() if self.path == "/" else b"")

        def log_message(self, *_):
            pass

    def show(html):
        server.html = html
        page.goto(server.origin)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    server.origin, server.asked, server.show = f"http://127.0.0.1:{server.server_port}", [], show
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def formgrader_view(cells):
    from nbconvert import HTMLExporter
    from nbgrader.server_extensions.formgrader.handlers import template_path

    graded = {"grade": True, "solution": True, "grade_id": "essay", "points": 2}
    cells = [*cells, markdown("The last answer", metadata={"nbgrader": graded})]
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [nbformat.from_dict(c | {"id": f"c{n}"}) for n, c in enumerate(cells)]
    exporter = HTMLExporter(template_name="formgrade", extra_template_basedirs=[template_path])
    html, _ = exporter.from_notebook_node(notebook, {"index": 0, "total": 1, "base_url": ""})
    # Its own scripts and styles come from a Jupyter server and a CDN.
    return '<!DOCTYPE html><meta charset="utf-8">' + html[html.index("<body") :]


def without_policy(html):
    return re.sub(r'<meta http-equiv="Content-Security-Policy"[^>]*>', "", html, count=1)


def assert_nothing_happened(page, site, inside):
    assert page.evaluate("window.ran") is None
    assert site.asked == page.blocked == []
    assert page.locator(inside).locator(ACTIVE).count() == 0
    assert page.evaluate(HANDLERS) == []
    assert page.locator("a[href^=javascript]").count() == 0


def test_the_formgrader_runs_a_cell_that_is_not_inert(page, site):
    site.show(formgrader_view([markdown(hostile.BREAKOUT)]))
    assert page.evaluate("window.ran") == 1


def test_the_formgrader_runs_nothing_in_an_inert_notebook(page, site):
    cells = [inert_cell(cell) for cell in hostile.cells(site.origin)]
    site.show(formgrader_view(cells))
    assert_nothing_happened(page, site, ".rendered_html, .output")
    assert page.locator("#notebook-container > .cell").count() == len(cells) + 1
    assert page.locator("#essay").evaluate_all("all => all.map(e => e.tagName)") == ["INPUT"]
    assert page.locator(".rendered_html > div :is([id], [class], [style], [href])").count() == 0
    page.locator("#essay").click()  # fails if anything covers it


def test_ordinary_work_is_readable_in_the_formgrader(page, site):
    essay = markdown(
        "**So** $\\frac{a}{b}$, with p < 0.05.\n\n"
        "```\nif a:\n\n    b\n```\n![](attachment:my%20.png)",
        attachments={"my .png": {"image/png": plot()}},
    )
    outputs = shown(table()), shown({"image/png": plot()}), shown({"image/svg+xml": plot("svg")})
    site.show(formgrader_view([inert_cell(essay), inert_cell(code("x", *outputs))]))
    assert "with p < 0.05." in page.inner_text("body")
    assert page.locator(".rendered_html pre").text_content() == "if a:\n\n    b\n"
    assert page.locator("td", has_text="A<B").count() == 3
    assert page.locator("mfrac").count() == 1
    assert page.evaluate("[...document.images].map(i => i.naturalWidth > 100)") == [True] * 3


def hostile_student(text, name="s"):
    parts = (
        Part(text, "mistake", 0, text, text, text, text),
        Part(text, "wrong", 0, text, text),
    )
    asked = question(text, "mistake", 0, title=text, parts=parts, message=text, comment=text)
    notes = (Note(text, review=True),)
    result = student([asked], name + text, notes=notes, penalty=1, penalty_reason=text)
    return replace(result, name=text)


def test_feedback_runs_nothing_even_without_its_policy(page, site):
    cells = hostile.cells(site.origin)
    result = hostile_student(hostile.BREAKOUT)
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    sections = [Section(result.questions[0], "", outputs, [*map(inert_cell, cells), *cells])]
    for text in hostile.texts(site.origin):
        asked = hostile_student(text).questions[0]
        sections.append(Section(asked, text, worked=[text], model_answer=[code(text)]))
    site.show(without_policy(feedback_page(hostile.BREAKOUT, result, sections)))
    assert_nothing_happened(page, site, "main")
    assert page.locator("main > section.question").count() == len(sections)


def test_the_report_runs_nothing_even_without_its_policy(page, site):
    results = [hostile_student(text, name) for text in hostile.texts(site.origin) for name in "abc"]
    notes = (Note(hostile.BREAKOUT),)
    for status in ("failed", "missing"):
        results.append(StudentResult(hostile.BREAKOUT, status, None, 1, notes=notes))
    site.show(without_policy(class_report(hostile.BREAKOUT, results, link)))
    assert_nothing_happened(page, site, "main")


@pytest.mark.parametrize("kind", ["feedback", "report"])
def test_the_policy_alone_stops_script_and_requests(page, site, kind):
    html = feedback_page("T", *whole_page()) if kind == "feedback" else class_report("T", [], link)
    site.show(html.replace("<main>", "<main>" + hostile.BREAKOUT))
    assert page.evaluate("window.ran") is None
    assert site.asked == []


@pytest.mark.parametrize("kind", ["feedback", "report"])
def test_pages_fit_a_phone_offline(page, tmp_path, kind):
    long = "x" * 300
    wide = shown({"text/html": "<table><tr>" + "<td>column</td>" * 60})
    work = [code(long, printed(long), wide), markdown("$$" + "x + " * 99 + "x$$ " + long)]
    awkward = hostile_student(long)
    if kind == "feedback":
        sections = [*whole_page()[1], Section(awkward.questions[0], long, work=work)]
        html = feedback_page(long, awkward, sections)
    else:
        html = class_report(long, [*simulated_class(40), awkward, hostile_student(long, "t")], link)
    (tmp_path / "page.html").write_text(html, "utf-8")
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "page.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert complaints == []
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")
    assert len(ids) == len(set(ids))
    targets = page.evaluate("[...document.querySelectorAll('a[href^=\"#\"]')].map(a => a.hash)")
    assert {target[1:] for target in targets} <= set(ids)


def test_maths_is_typeset(page, site):
    site.show(feedback_page("T", *whole_page()))
    above, below = (page.locator(".solution mfrac > *").nth(n).bounding_box() for n in (0, 1))
    assert above["y"] + above["height"] <= below["y"]
    assert "\\frac" not in page.inner_text("body")


def test_what_is_folded_still_prints(page, site):
    site.show(feedback_page("T", *whole_page()))
    hidden = "[...document.querySelectorAll('.block')].filter(e => !e.checkVisibility()).length"
    clipped = """[...document.querySelectorAll('.block')]
        .filter(e => e.scrollHeight > e.clientHeight + 5).length"""
    assert page.evaluate(hidden) > 20
    page.emulate_media(media="print")
    assert page.evaluate(hidden) == page.evaluate(clipped) == 0


@pytest.mark.parametrize("width", [360, 900])
def test_a_long_equation_wraps(page, site, width):
    terms = r" - 4.40934 \times \text{volatile acidity} + 2.29885 \times \text{sulphates}" * 3
    step = rf"It is $\log \frac{{p}}{{1 - p}} = -6.78937{terms}$."
    result, sections = whole_page()
    page.set_viewport_size({"width": width, "height": 700})
    site.show(feedback_page("T", result, [replace(sections[0], worked=[step])]))
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    shown_step = page.locator(".solution > .prose").first
    assert shown_step.evaluate("e => e.scrollWidth - e.clientWidth") == 0
    signs = shown_step.locator("mo").all_text_contents()
    assert "".join(signs) == "−=−" + "−×+×" * 3

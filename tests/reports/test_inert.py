import copy
import random

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert.filters.markdown_mistune import markdown2html_mistune

from fitmark.reports.images import clean_svg
from fitmark.reports.inert import inert_cell

from . import hostile
from .samples import code, markdown, plot, printed, raised, shown, table

ORIGIN = "elsewhere:"  # nothing here is loaded


def seen(source):
    return BeautifulSoup(inert_cell(markdown(source))["source"], "html.parser")


def output(value):
    return inert_cell(code("", value))["outputs"][0]


def assert_valid(cell):
    nbformat.validate(nbformat.from_dict(cell), ref="cell", version=4, version_minor=5)


@pytest.mark.parametrize(
    "text",
    [
        "p < 0.05 and OR > 1",
        "if a<b and c>d then",
        "x<a or y=1 so z>3",
        "<my answer here>",
        "<class 'float'>",
        "<script>alert(1)</script>",
        "<!-- I typed it in the comment -->",
        "<textarea>so the odds rise",
        "a loan of $5,000 or $10,000",
        "R&D, 50% & more",
        "src=files/a.csv",
        "η ≈ −1.6 🙂",
    ],
)
def test_text_is_kept(text):
    assert seen(text).get_text().strip() == text


def test_links_and_remote_images_show_their_address():
    page = seen("[notes](https://example.org/a) ![my plot](plot.png)")
    assert page.get_text() == "notes (https://example.org/a) [Image not shown: my plot plot.png]"
    assert not page.select("a, img")


@pytest.mark.parametrize(
    ("source", "selector"),
    [
        ("$p<0.05$", "math[display=inline] mo"),
        ("so $$\\frac{1}{2}$$ it is", "math[display=block] mfrac"),
        ("$$\na\n- b\n$$", "math[display=block]"),
        ("\\begin{align}a &= 1\\\\ b &= 2\\end{align}", "mtable mtr + mtr"),
        ("$x^1^2$", "code"),
        ("| a |\n|--:|\n| 1 |", "td[align=right]"),
        ("# Title", "h4"),
        ("<font color='red'>H<sub>0</sub></font><br/>", "span sub"),
        ("<ul>" + "<li>item" * 200, "ul > li + li"),
    ],
)
def test_formatting_is_kept(source, selector):
    assert seen(source).select(selector)


def test_words_after_display_maths_stay_words():
    page = seen("$$a = 1$$ so the odds rise\n\nand then\n\n$$b = 2$$")
    assert [node.get_text() for node in page.select("math")] == ["a=1", "b=2"]
    assert "so the odds rise" in page.get_text()


def test_a_fraction_can_be_read_where_mathml_is_stripped():
    assert seen("$\\frac{1}{2}$").get_text().endswith("[TeX: \\frac{1}{2}]")


def test_pasted_pictures_of_any_size_are_kept():
    big = "AAAA" * 500_000
    assert seen(f"**a** ![b](data:image/png;base64,{big})").img["src"].endswith(big)
    cell = markdown('<img src="attachment:a.png">', attachments={"a.png": {"image/png": plot()}})
    assert plot() in inert_cell(cell)["source"]


def test_a_raw_cell_is_shown_as_text():
    cell = inert_cell(markdown("a\n\n<b>", metadata={"tags": ["x"]}) | {"cell_type": "raw"})
    assert (cell["cell_type"], cell["id"], cell["metadata"]) == ("markdown", "m", {"tags": ["x"]})
    assert BeautifulSoup(cell["source"], "html.parser").pre.get_text() == "a\n\n<b>"


def test_real_tables_keep_every_cell():
    import statsmodels.api as sm

    data = sm.datasets.spector.load_pandas()
    summary = sm.Logit(data.endog, sm.add_constant(data.exog)).fit(disp=0).summary()
    for html in (summary._repr_html_(), table(60)["text/html"]):
        before = BeautifulSoup(html, "html.parser")
        after = BeautifulSoup(
            output(shown({"text/html": html}))["data"]["text/html"], "html.parser"
        )
        assert [c.get_text() for c in after.select("th, td")] == [
            c.get_text() for c in before.select("th, td")
        ]
        assert "vertical-align" not in after.get_text()


def test_an_estimator_is_shown_by_its_repr():
    from sklearn.linear_model import LogisticRegression

    data = LogisticRegression()._repr_mimebundle_()
    assert output(shown(data))["data"] == {"text/plain": "LogisticRegression()"}


def test_what_cannot_be_shown_is_named():
    data = output(shown({"application/javascript": "x()", "text/plain": "<Javascript>"}))["data"]
    assert data == {"text/plain": "<Javascript>\n[Not shown: application/javascript]"}


def test_plain_outputs():
    assert output(printed(["\x1b[31ma\x1b[0m", " < b"]))["text"] == "a < b"
    assert output(raised("Timeout", "too slow"))["traceback"] == ["Timeout: too slow"]
    retina = shown({"image/png": plot()}, {"image/png": {"width": 250}})
    assert output(retina) == retina


def test_svg_keeps_the_drawing_alone():
    drawing = clean_svg(plot("svg"))
    for tag in ("<path", "<use", "clip-path="):
        assert drawing.count(tag) == plot("svg").count(tag) > 0
    active = '<svg onload="x"><script>x</script><a href="javascript:x"><rect/></a><set/></svg>'
    assert clean_svg(active) == '<svg xmlns="http://www.w3.org/2000/svg"><g><rect /></g></svg>'
    assert clean_svg('<!DOCTYPE svg [<!ENTITY a "b">]><svg>&a;</svg>') is None


def test_hostile_cells_become_valid_and_are_not_changed_in_place():
    for cell in hostile.cells(ORIGIN):
        before = copy.deepcopy(cell)
        inert = inert_cell(cell)
        assert cell == before
        assert_valid(inert)
        assert inert_cell(inert) == inert


@pytest.mark.parametrize("junk", [None, 3, True, "x", "\ud800", [1, None], {"a": []}, [{"a": 1}]])
def test_malformed_fields_give_a_valid_cell(junk):
    outputs = [
        junk,
        dict.fromkeys(("output_type", "data", "metadata"), junk),
        printed(junk, junk),
        raised(junk, junk) | {"traceback": junk},
        *(shown({mime: junk}) for mime in ("text/html", "image/png", "image/svg+xml")),
    ]
    assert_valid(inert_cell(code(junk, *outputs)))
    assert_valid(inert_cell(code("") | {"outputs": junk, "execution_count": junk}))
    assert_valid(inert_cell(markdown(junk, attachments=junk)))


def test_mistune_passes_any_inert_source_through_untouched():
    rng = random.Random(0)
    pieces = [word for text in hostile.texts(ORIGIN) for word in text.replace(">", "> ").split()]
    pieces += ["\n\n", "\r", "\x0c", "\u2028", "$", "$$", "`", "```", "    ", "<p>", "</p>", "<tr>"]
    for _ in range(500):
        source = inert_cell(markdown("".join(rng.choices(pieces, k=25))))["source"]
        assert markdown2html_mistune(source).strip() == source
        page = BeautifulSoup(source, "html.parser")
        assert len(page.contents) == 1
        assert not page.div.select("script, style, svg, input, [id], [href], [onerror], [style]")


PATHOLOGICAL = {
    "brackets": "[" * 2_000_000,
    "brackets under the limit": "![" * 500,
    "quotes": ">" * 20_000,
    "nesting": "<div>" * 5000,
    "formatting": "<p>" + "<b a=1><i a=2>" * 900 + "<p>x" * 3000,
    "open quotes": "<a '\"" * 5000,
    "fractions": "$" + "\\frac{" * 500 + "1" + "}{2}" * 200 + "$",
    "huge formula": "$" + "x+" * 10_000 + "$",
    "macros": "$\\def\\a{\\b\\b\\b\\b}\\def\\b{\\a\\a\\a\\a}\\a$",
    "references": "[a]: " + "x" * 15_000 + "\n\n" + "[a] " * 490,
    "pictures": "[a]: data:image/png;base64," + "AAAA" * 500_000 + "\n\n" + "![a] " * 490,
    "doubling": "$" + "\\sideset{_a}{_b}{" * 60 + "x" + "}" * 60 + "$",
    "wide table": "|a" * 3000 + "\n" + "|-" * 3000 + "\n" + "a\n" * 5000,
}


@pytest.mark.parametrize("name", PATHOLOGICAL)
def test_pathological_input_stays_bounded(name):
    text = PATHOLOGICAL[name] + "\n\nlast words"
    source = inert_cell(markdown(text))["source"]
    assert len(source) < 6 * len(text) + 300_000
    assert "last words" in source
    assert "last words" in output(shown({"text/html": text}))["data"]["text/html"]

"""A class is marked in Chromium and in Firefox, by keyboard alone."""

import sqlite3
from contextlib import closing

import pytest
from bs4 import BeautifulSoup

from fitmark.gradebook.standing import class_results
from tests.course.builder import NAME, page_of
from tests.desk import browsers
from tests.desk.classroom import ESSAY, HALF, NAMES, ODDS, PLOT, WORDS, fitmark, marks, scores
from tests.reports.hostile import BREAKOUT


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with browsers.running_firefox(tmp_path_factory.mktemp("firefox")) as running:
        yield running


@pytest.fixture(params=["chromium", "firefox"])
def new_tab(request, tmp_path):
    if request.param == "chromium":
        tabs = browsers.chromium_tabs(request.getfixturevalue("browser"), tmp_path)
    else:
        tabs = browsers.firefox_tabs(*request.getfixturevalue("firefox"))
    with tabs as new_tab:
        yield new_tab


def mark_essays(tab, check_access=False):
    """Ticks both items for an association, none for not knowing, and the first for the rest."""
    order = []
    while tab.text("h1") == "Advice":
        order.append(words := tab.text("#answer"))
        keys = ["1", "2"] if "association" in words else ["0"] if "not know" in words else ["1"]
        tab.press(*keys)
        if check_access and "999%" in words:
            assert tab.text(".numbers") == "999%: matches nothing of theirs"
            assert tab.violations() == []
        tab.press("Enter")
        assert tab.text("#trouble") == ""
    return order


ESSAY_MARKS = {"ada01": 3, "bo002": 0, "cy003": 0, "di004": 3, "ed005": 1, "mal06": 1}


def test_a_class_is_marked_by_keyboard(new_tab, server, course):
    tab = new_tab().open(server.url)
    assert "token" not in tab.js("location.href")
    assert tab.violations() == []

    tab.press("Enter")
    assert "One mark for naming the odds" in tab.text(".scheme")
    tab.type("9")
    tab.press("Enter")
    assert "from 0 to 3" in tab.text("#trouble")
    tab.press("Backspace")
    for _ in range(2):
        tab.type("2,5")
        tab.press("Enter")
    assert set(scores(course, WORDS).values()) == {2.5}

    tab.press("Enter")
    assert "Accept any step" in tab.text(".scheme")
    tab.press("Enter")
    assert "Nothing is ticked" in tab.text("#trouble")
    first = tab.text("#answer")
    tab.press("2", "Enter", "u")
    assert (tab.text("#answer"), tab.js("document.querySelectorAll(':checked').length")) == (
        first,
        1,
    )
    assert set(scores(course, ESSAY).values()) == {None}
    tab.press("2")
    order = mark_essays(tab, check_access=True)
    assert len(order) == 5
    assert scores(course, ESSAY) == ESSAY_MARKS

    tab.choose("The curve")
    while tab.text("h1") == "The curve":
        if tab.js("Boolean(document.querySelector('#answer .picture'))"):
            assert "fitted curve" in tab.text("#rubric li:has(:checked)")
            bottom = "document.querySelector('%s').getBoundingClientRect().bottom"
            assert tab.js(bottom % ".picture") <= tab.js(bottom % ".sheet") <= tab.js("innerHeight")
            tab.press("n")
            assert tab.js(bottom % ".here .picture") <= tab.js(bottom % ".pages")
            tab.press("n", "+")
            tab.type("Nearly labelled")
            tab.press("Tab")
            tab.type("0,5")
            assert tab.violations() == []
            tab.press("Enter", "c")
            tab.type("Label the axes.")
        else:
            tab.press("0")
        tab.press("Enter")
    plot = marks(course, PLOT)["bo002"]
    assert (plot.score, plot.comment) == (1.5, "Label the axes.")

    while "to mark" in tab.text(".lead"):
        tab.press("Enter", "1", "Enter")
    assert scores(course, HALF)["di004"] == 1
    while "review" in tab.text(".lead"):
        tab.choose("Clear the review")
    tab.choose("Give a mark")
    tab.type("7,5")
    tab.press("Enter")
    assert "Nothing is waiting" in tab.text(".lead")
    results = {result.student: result for result in class_results(course, NAME)}
    assert all(result.final for result in results.values())
    assert results["nil07"].score == 7.5

    fitmark(course, "feedback", NAME)
    ticks = BeautifulSoup(page_of(course, "ed005"), "html.parser").select_one("#q-essay .ticks")
    assert " ".join(ticks.get_text(" ").split()) == (
        "quotes an odds ratio. Earned 1 says that it is only an association. Missed 2"
    )


def test_two_markers(new_tab, server, course):
    ana, ben = new_tab().open(server.url), new_tab().open(server.url)
    ben.choose("Marking as")
    ben.type("Ben")
    ben.press("Enter")
    ana.choose("Advice")
    ben.choose("Advice")
    label = ana.text("#whose").split()[-1]
    assert label not in ben.text("#whose")

    # Ben goes out of his way to mark the answer that Ana has open.
    ben.press("l")
    ben.type(label)
    ben.press("Enter")
    assert "Another marker has this answer too" in ben.text(".history")
    ben.press("2", "Enter")
    ana.press("1", "Enter")
    assert "Ben gave 2 to this" in ana.text("dialog")
    ana.press("Enter")
    assert [score for score in scores(course, ESSAY).values() if score] == [2]

    ben.press("Escape")
    ben.choose("Advice")
    seen = []
    while marking := [tab for tab in (ana, ben) if tab.text("#whose")]:
        seen += [tab.text("#whose") for tab in marking]
        for tab in marking:
            tab.press("1" if tab is ana else "2", "Enter")
    assert len(seen) == len(set(seen)) >= 4
    assert None not in scores(course, ESSAY).values()
    ana.choose("Compare markers")
    assert ana.text("tbody td:is(:nth-child(1), :nth-child(3))") == "Ana 1.00 Ben 2.00"
    assert ana.violations() == []


def test_a_server_that_is_killed_mid_save_loses_nothing(new_tab, server, course):
    tab = new_tab().open(server.url)
    tab.choose("Advice")
    answer = tab.text("#whose")
    tab.press("2", "c")
    tab.type("Well put.")
    # While this lock is held, the server is stuck inside the save.
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        database.execute("begin immediate")
        tab.key("Enter")
        assert tab.js("new Promise(r => setTimeout(() => r(document.body.ariaBusy), 300))")
        server.kill()
    tab.settle()
    assert "Not saved" in tab.text("#trouble")
    assert set(scores(course, ESSAY).values()) == {None}

    server.start()
    tab.reload()
    tab.settle()
    assert tab.text("#whose") == answer
    tab.press("Enter")
    assert (tab.text("#trouble"), tab.text("#whose") != answer) == ("", True)
    given = {(mark.score, mark.comment) for mark in marks(course, ESSAY).values()}
    assert given == {(None, ""), (2, "Well put.")}


def test_an_offline_share(new_tab, course):
    fitmark(course, "mark", NAME, "--share", "Cai", "--question", "essay")
    file = course.root / "shares" / f"{NAME}-Cai.html"
    for student, (_, last) in NAMES.items():
        assert student not in file.read_text()
        assert last not in file.read_text()
    tab = new_tab().open(file.as_uri())
    assert tab.violations() == []
    tab.press("Enter", "n")
    assert "Passing a test" in tab.text("dialog")
    tab.press("n", "+")
    tab.type("Neat")
    tab.press("Tab")
    tab.type("0")
    tab.press("Enter")
    tab.reload()
    tab.settle()
    mark_essays(tab)
    assert not tab.js("window.ran")
    saved = tab.download("d")

    assert "Took 6 marks from Cai." in fitmark(course, "mark", "--take", saved)
    assert scores(course, ESSAY) == ESSAY_MARKS
    assert "Took 0 marks from Cai. 6 had been taken" in fitmark(course, "mark", "--take", saved)


def test_hostile_text_stays_text_on_every_screen(new_tab, server, course):
    tab = new_tab().open(server.url)

    def look():
        assert tab.text("#trouble") == ""
        assert not tab.js("window.ran")
        found = (
            ":is(main, dialog, header, footer) :is(script, style, iframe, svg, [onerror], [style])"
        )
        assert tab.js(f"document.querySelectorAll('{found}').length") == 0
        loaded = tab.js("performance.getEntriesByType('resource').map(each => each.name)")
        assert [address for address in loaded if "/api/" not in address] == []

    tab.choose("Find a student")
    tab.type("mal06")
    look()
    tab.press("Enter")
    assert "<script>window.ran=1</script>" in tab.text("h1")
    assert tab.violations() == []
    for question in ("Question on p", "The curve", "Advice"):
        tab.choose(question)
        assert "ran=1" in tab.text("#answer")
        tab.press("w", "n")
        look()
        tab.press("Escape")
        if question == "Advice":
            tab.press("+")
            tab.type(BREAKOUT)
            tab.press("Tab", "1", "Enter", "c")
            tab.type(BREAKOUT)
            tab.press("Enter")
        else:
            tab.press("s")
        look()
    assert marks(course, ESSAY)["mal06"].comment == BREAKOUT
    tab.choose("Advice")
    tab.press("l")
    look()
    tab.press("Enter", "c", "ArrowDown")
    assert tab.js("document.querySelector('#comment').value") == BREAKOUT
    look()

    # Should the sanitiser ever fail, the page's policy still runs nothing.
    tab.js("(document.querySelector('main').innerHTML = '<img src=data:, onerror=window.ran=1>')")
    tab.settle()
    assert not tab.js("window.ran")


@pytest.mark.parametrize("new_tab", ["chromium"], indirect=True)
def test_repairs_and_changed_points(new_tab, server, course):
    tab = new_tab().open(server.url)
    tab.choose("Advice")
    mark_essays(tab)
    tab.choose("Advice")
    tab.press("Enter", "e", "Enter")
    tab.type("0,5")
    tab.press("Enter")
    assert scores(course, ESSAY) == ESSAY_MARKS | {
        "ada01": 2.5,
        "di004": 2.5,
        "ed005": 0.5,
        "mal06": 0.5,
    }

    tab.press("Escape")
    tab.choose("Repair a question")
    tab.choose("Question on odds")
    assert tab.violations() == []
    tab.choose("Give credit")
    tab.type("1,5")
    tab.press("Tab")
    tab.type("The prompt was unclear.")
    tab.press("Enter")
    assert scores(course, ODDS)["cy003"] == 1.5
    tab.press("u")
    assert scores(course, ODDS)["cy003"] == 0

    tab.choose("odds = ")
    tab.press("2", "Enter")
    assert "Give a reason" in tab.text("#trouble")
    tab.type("Agreed in class.")
    tab.press("Enter")
    assert "Agreed in class." in [mark.message for mark in marks(course, ODDS).values()]

import subprocess
import sys
from dataclasses import replace

from bs4 import BeautifulSoup

from fitmark.reports.feedback_page import Section, anchor, feedback_page
from fitmark.reports.inert import inert_cell
from fitmark.results import Note, Part, StudentResult, Tick

from .samples import code, printed, question, raised, student, whole_page


def read(result, sections=None):
    if sections is None:
        sections = [Section(asked, "Prompt") for asked in result.questions]
    return BeautifulSoup(feedback_page("Logit", result, sections), "html.parser")


def words(page, selector):
    return " ".join(" ".join(node.get_text(" ") for node in page.select(selector)).split())


def test_the_total_leaves_out_what_is_waiting():
    total = words(read(*whole_page()), ".total")
    assert total.startswith("21.5 out of 28 marked so far")
    assert "3 marks is waiting for your marker" in total
    assert "1 mark could not be marked yet. That is our problem" in total
    assert "Late penalty: 1.5 marks , already taken off. Handed in 1 day late" in total


def test_work_that_is_all_waiting_shows_no_zero():
    page = read(student([question("e", "manual", None, 3, kind="manual")]))
    assert "Not marked yet" in words(page, ".total")
    assert "0" not in words(page, ".total, nav, .question")


def test_the_overview_leads_with_lost_marks():
    page = read(*whole_page())
    lost = [a["href"] for a in page.select_one("nav .rows").select("a")]
    assert lost == ["#q-p", "#q-ci", "#q-or", "#q-essay"]
    assert "Odds given for a probability" in words(page, "nav")
    assert len(page.select("nav a")) == 25


def test_each_ending_is_said_in_words():
    page = read(*whole_page())
    assert "p_hat = 0.203 0.203 is the odds" in words(page, "#q-p .answer")
    assert "follows correctly from your own earlier answer" in words(page, "#q-n")
    assert "Our problem, not yours" in words(page, "#q-aic")
    assert "NameError: name 'b1' is not defined" in words(page, "#q-or")
    assert "per percentage point" in words(page, "#q-essay .comment")
    assert "1.15 Correct" in words(page, "#q-ci")
    assert len(page.select(".solution")) == 1


def test_a_hand_mark_replaces_the_automatic_verdict():
    section = read(*whole_page()).select_one("#q-pct")
    assert "1 / 1 Marked by hand" in words(section, "header")
    assert (
        not section.find(string="This is not the change.").find_parent("details").has_attr("open")
    )


def test_a_private_note_leaves_no_trace():
    result, sections = whole_page()
    notes = (*result.notes, Note("Copied", review=True, private=True))
    flagged = replace(result, status="review", notes=notes)
    assert feedback_page("T", flagged, sections) == feedback_page("T", result, sections)


def test_failed_work_says_why_and_what_to_do():
    notes = (Note("hw.ipynb is empty."), Note("Secret", private=True))
    text = words(read(StudentResult("s", "failed", None, 9, notes=notes)), "main")
    assert "hw.ipynb is empty. What to do." in text
    assert "Secret" not in text
    assert "out of" not in text


def test_long_output_is_folded_whole_and_errors_stay_in_sight():
    noise = [printed(f"step {n}\n", ("stdout", "stderr")[n % 2]) for n in range(50)]
    cells = [code("a", printed("line\n" * 500)), code("b", *noise, raised("KeyError", "'x'"))]
    asked = question("p", "error", 0)
    page = read(student([asked]), [Section(asked, "", work=[inert_cell(cell) for cell in cells])])
    assert words(page, ".long summary") == "Output, 500 lines 45 more outputs"
    assert words(page, ".long").count("line ") == 500
    assert page.select_one(".error").find_parent(class_="long") is None


def test_code_is_shown_as_typed():
    for source in ('%time x = f"{a<b}"\n\n\tif y:  # $z$', 's = """a\n\nb"""\n!ls'):
        asked = question()
        page = read(student([asked]), [Section(asked, "", work=[code(source)])])
        assert page.select_one(".code pre").get_text() == source


def test_a_prompt_does_not_repeat_the_title_or_show_comments():
    asked = question(title="The odds")
    page = read(student([asked]), [Section(asked, "### 2. The odds\nFind <!-- hint --> them.")])
    assert words(page, ".prompt") == "Find them."


def test_awkward_text_can_be_saved():
    part = Part("x", "wrong", 0, "\ud800", "You gave \udcff <class 'str'>.")
    result = student([question("p", "wrong", 0, parts=(part,))], notes=(Note("\udcff.ipynb"),))
    assert "You gave ? <class 'str'>." in words(read(result), ".answer")


def test_anchors_are_distinct_and_need_no_quoting():
    from urllib.parse import quote

    anchors = {anchor(name) for name in ("a b", "a-b", "a.20.b", "a_b", "é", "top", '"')}
    assert len(anchors) == 7
    assert all(quote(name) == name for name in anchors)


def test_feedback_imports_nothing_heavy():
    script = "import sys, fitmark.reports.feedback_page; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "matplotlib", "nbgrader", "nbformat", "pygments"} & set(loaded)


def test_unreadable_is_neither_wrong_nor_unanswered():
    part = Part("p", "unanswered", 0, "a fitted model", "It is not a number.", "unreadable")
    page = read(student([question("p", "unanswered", 0, parts=(part,))]))
    assert words(page, "#q-p .verdict") == "Could not be read"


def test_a_student_sees_the_points_earned_and_missed():
    ticks = (
        Tick("Quotes an *odds ratio*", 1, True),
        Tick("Gives the reason", 2, False),
        Tick("Claims a cause", -0.5, True),
        Tick("Too long", -1, False),
    )
    marked = question("essay", "partial", 0.5, 3, kind="manual", hand_marked=True, ticks=ticks)
    page = BeautifulSoup(
        feedback_page("Logit", student([marked]), [Section(marked, "")]), "html.parser"
    )
    assert words(page, ".ticks li") == (
        "Quotes an odds ratio Earned 1 Gives the reason Missed 2 Claims a cause Lost 0.5"
    )


def test_a_held_question_gives_its_cause():
    held = question("p", "manual", None, message="The time ran out before this question.")
    page = BeautifulSoup(
        feedback_page("Logit", student([held]), [Section(held, "")]), "html.parser"
    )
    assert "Held for a person to check" in words(page, "nav")
    assert "not been given 0. The time ran out before this question." in words(page, ".question")

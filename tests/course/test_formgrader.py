"""Hand marking in nbgrader's formgrader, in a real browser."""

import contextlib
import json
import shutil
import subprocess
import sys
import time

import pytest
from nbgrader.utils import notebook_hash

from fitmark.gradebook.standing import class_results
from tests.course.builder import (
    NAME,
    REPO,
    RIGHT,
    edit_source,
    environment,
    filled,
    hand_in,
    page_of,
)

ATTACK = "<script>window.attacked = 1</script><img src=x onerror='window.attacked = 1'>"


@pytest.fixture
def jupyter(course, tmp_path):
    """The address of a Jupyter server that runs in the course."""
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    # As installing fitmark does, which an editable checkout may not have repeated.
    options += [f"--config={REPO / 'src/fitmark/desk/jupyter_server_config.json'}"]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyter_server", *options],
        cwd=course.root,
        env=environment(tmp_path / "home"),
        stderr=subprocess.DEVNULL,
    )

    def address(path):
        for _ in range(1200):
            for file in (tmp_path / "home").rglob("jpserver-*.json"):
                with contextlib.suppress(ValueError):
                    info = json.loads(file.read_text())
                    return f"{info['url']}{path}?token={info['token']}"
            time.sleep(0.1)
        pytest.fail("Jupyter did not start")

    yield address
    server.terminate()
    server.wait()


def test_a_mark_and_a_comment_survive_a_regrade_into_feedback(course, regrade, jupyter, page):
    shows = f"from IPython.display import HTML\ndisplay(HTML({ATTACK!r}))\n{RIGHT['p-answer']}"
    content = filled(course, RIGHT | {"words": f"The odds go up. {ATTACK}", "p-answer": shows})
    for cell in content["cells"]:
        cell["metadata"] = {}
    hand_in(course, "repaired", content=content, file="quiz (1).ipynb")
    regrade(course)
    hand_in(course, "button")

    page.set_default_timeout(120_000)
    page.goto(jupyter("lab"))
    page.get_by_role("menuitem", name="Nbgrader").wait_for()
    page.goto(jupyter(f"formgrader/manage_submissions/{NAME}"))
    page.locator("tr", has_text="button").locator(".autograde a").click()
    page.get_by_text("Successfully autograded").wait_for()
    page.goto(jupyter(f"formgrader/gradebook/{NAME}/{NAME}"))
    page.locator("tr", has_text="repaired").locator("a", has_text="Submission #").click()
    page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments?.loaded")
    assert "The odds go up." in page.inner_text("#notebook")
    for field, value in (("input#words", "2.5"), ("textarea#words-comment", "By how much?")):
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(field, value)
            page.locator(field).blur()
    assert page.evaluate("window.attacked") is None
    assert [result.score for result in class_results(course, NAME)] == [9, 11.5]

    edit_source(course, '"points": 1', '"points": 2')
    assert regrade(course).of["repaired"].score == 12.5
    page.goto((course.feedback("repaired", NAME) / "quiz.html").as_uri())
    assert "By how much?" in page.inner_text("body")
    assert "2.5" in page.inner_text("body")
    assert page.evaluate("window.attacked") is None


def press(page, row, button):
    """What the formgrader then says."""
    page.locator("tr", has_text=row).locator(f".{button} a").first.click()
    page.locator(".modal.in").wait_for()
    said = page.inner_text(".modal.in")
    page.reload()
    return said


def test_the_buttons_lose_nothing_and_hide_nothing(course, regrade, jupyter, page):
    settings = course.root / "fitmark.toml"
    settings.write_text(
        'time_zone = "Europe/Oslo"\n[assignments.quiz]\ndue = "2031-03-05"\ncloses = "2031-03-20"\n'
    )
    hand_in(course, "newer")
    receipt = hand_in(course, "renamed", time="2026-01-01 00:00:00 UTC", file="quiz-Copy1.ipynb")
    (receipt / "submission_secret.txt").write_text("secret")
    exchange = course.exchange_root
    exchange.mkdir()
    regrade(course)
    page.set_default_timeout(120_000)
    page.goto(jupyter("api/me"))  # It sets the cookie that the formgrader needs.

    page.goto(jupyter(f"formgrader/manage_submissions/{NAME}"))
    assert "Successfully" in press(page, "renamed", "autograde")
    assert (course.autograded("renamed", NAME) / "quiz.ipynb").exists()

    page.goto(jupyter("formgrader/manage_assignments"))
    edit_source(course, "What does the slope say?", "What does the gradient say?")
    assert "Successfully" in press(page, NAME, "generate-feedback")
    assert all("gradient" in page_of(course, student) for student in ("renamed", "newer"))

    assert "Successfully" in press(page, NAME, "release")
    assert (exchange / "regression" / "outbound" / NAME / "quiz.ipynb").exists()
    assert "newer did not hand in through" in press(page, NAME, "release-feedback")
    address = notebook_hash(secret="secret", notebook_id="quiz-Copy1")
    assert "gradient" in (exchange / "regression" / "feedback" / f"{address}.html").read_text()

    for day, saved in (("25", "2031-03-05"), ("10", "2031-03-10 13:00")):
        page.locator("tr", has_text=NAME).locator(".edit a").click()
        page.fill(".modal-duedate", f"2031-03-{day}T12:00")
        page.fill(".modal-timezone", "+0000")
        if day == "25":
            with page.expect_navigation(), page.expect_event("dialog") as refusal:
                page.once("dialog", lambda dialog: dialog.accept())
                page.click(".modal.in .save")
            assert "`closes` is before `due`" in refusal.value.message
        else:
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.click(".modal.in .save")
            page.reload()
        assert f'due = "{saved}"' in settings.read_text()

    before = (course.release(NAME) / "quiz.ipynb").read_text()
    edit_source(course, "p = odds / (1 + odds)", "p = odds")
    said = press(page, NAME, "assign")
    assert "its release is as it was" in said
    assert "Traceback" not in said
    assert (course.release(NAME) / "quiz.ipynb").read_text() == before

    hand_in(course, "newer", RIGHT | {"words": "Second thoughts."})
    page.goto(jupyter(f"formgrader/gradebook/{NAME}/{NAME}"))
    page.locator("tr", has_text="newer").locator("a", has_text="Submission #").click()
    assert "Other work has been handed in" in page.inner_text(".alert-danger")
    scheme = page.locator("pre", has_text="One mark for naming")
    assert scheme.first.evaluate("pre => getComputedStyle(pre).whiteSpace") == "pre-wrap"

    shutil.rmtree(course.state / "attempts")
    (course.submitted("newer", NAME) / "quiz.ipynb").write_text("{")
    assert regrade(course).of["newer"].status == "failed"
    page.reload()
    assert "latest work could not be marked" in page.inner_text("body")

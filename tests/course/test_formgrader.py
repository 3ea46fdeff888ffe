"""Hand marking in nbgrader's formgrader, in a real browser."""

import contextlib
import json
import subprocess
import sys
import time

import pytest

from fitmark.gradebook.standing import class_results
from tests.course.builder import NAME, RIGHT, edit_source, environment, filled, hand_in

ATTACK = "<script>window.attacked = 1</script><img src=x onerror='window.attacked = 1'>"


@pytest.fixture
def jupyter(course, tmp_path):
    """The address of a Jupyter server that runs in the course."""
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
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

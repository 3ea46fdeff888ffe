"""A marker can settle a keyed answer that waits from what the desk shows."""

import re

from tests.course.builder import NAME, RIGHT, hand_in, page_of
from tests.desk.classroom import ESSAY, ODDS, fitmark


def test_the_key_and_the_earlier_slip_stand_beside_the_answer(course, regrade, ana):
    slip = {
        "eta-answer": "a, b = fit.params\nhalf = a / 2.3 + b * b\neta = half + 7 * b",
        "odds-answer": "odds = np.exp(half + 7 * b + 0.31) ** 1.7",
    }
    hand_in(course, "x1", RIGHT | slip)
    regrade()
    answer = ana.open(ODDS, "x1")
    assert answer["automatic"] is None
    assert "Earlier: Question on eta" in answer["rests_on"] and "2.3" in answer["rests_on"]
    right = re.search(r"odds = <b>(.*?)</b>", ana.open(ODDS, "ada01")["verdict"])[1]
    assert right[:5] in answer["worked"]
    essay = ana.open(ESSAY, "x1")
    assert essay["worked"] == essay["rests_on"] == ""

    ana("save", question=ODDS, seen=answer["seen"], points=1)
    fitmark(course, "feedback", NAME)
    page = page_of(course, "x1")
    assert "Why it went to a marker" in page and "the automatic one" not in page


def test_the_same_words_are_two_answers_after_different_slips(course, regrade, ana):
    words = RIGHT | {"p-answer": "p = 'about 3 chances among some 4'"}
    for student, odds in (("x1", "odds = 3.0"), ("x2", "odds = 3.0"), ("x3", "odds = 9.0")):
        hand_in(course, student, words | {"odds-answer": odds})
    regrade()
    sizes = []
    while answer := ana("next", question=f"{NAME}/p")["answer"]:
        ana("save", question=f"{NAME}/p", seen=answer["seen"], points=1)
        sizes += [len(answer["students"])] * ("chances" in answer["work"])
    assert sorted(sizes) == [1, 2]

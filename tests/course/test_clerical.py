"""Clerical slips, from the notebook that was handed in to the mark."""

from tests.course.builder import RIGHT, hand_in, outcomes


def test_a_right_answer_in_the_wrong_place_keeps_its_mark(course, regrade):
    ways = {
        "misnamed": "P = odds / (1 + odds)",
        "printed": "print(f'The chance is {odds / (1 + odds):.4f}')",
        "shown": "odds / (1 + odds)",
        "unclosed": "p = odds / (1 + odds)\nprint(p",
        "guessed": "print(odds / (1 + odds))\nprint(1 / (1 + odds))",
    }
    for student, code in ways.items():
        hand_in(course, student, RIGHT | {"p-answer": code})
    found = {student: outcomes(result)["p"] for student, result in regrade(course).of.items()}
    assert found == dict.fromkeys(ways, "correct") | {"guessed": "unanswered"}

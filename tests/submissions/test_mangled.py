"""A correct notebook, mangled at random, earns the right mark or an honest review."""

import random

import pytest

from tests.submissions.course import FULL_MARKS, completed, hand_in, marks, needs_review
from tests.submissions.mangle import HARMLESS, mangle, saved, strip_everything


@pytest.mark.parametrize("stripped", [False, True])
@pytest.mark.parametrize("mangler", HARMLESS)
def test_one_common_accident_costs_nothing_and_needs_no_review(tmp_path, mangler, stripped):
    for seed in range(20):
        rng = random.Random(seed)
        notebook, _ = mangle(completed(), rng, 1, [mangler])
        if stripped:
            strip_everything(notebook, rng)
        submission = hand_in(tmp_path, {"hw.ipynb": saved(notebook, rng)})
        assert (marks(submission), needs_review(submission)) == (FULL_MARKS, False), seed


@pytest.mark.parametrize("count", [1, 2, 4, 8])
def test_no_mark_is_lost_silently(tmp_path, count):
    reviews, trials = 0, 500
    for seed in range(trials):
        rng = random.Random(seed)
        notebook, applied = mangle(completed(), rng, count)
        submission = hand_in(tmp_path, {"hw.ipynb": saved(notebook, rng)})
        assert submission.failure is None, (seed, applied)
        assert marks(submission) == FULL_MARKS or needs_review(submission), (seed, applied)
        reviews += needs_review(submission)
    # Asking for review every time would also pass the test above.
    assert reviews / trials < 0.06 * count


def test_a_wrong_answer_never_gains_its_mark(tmp_path):
    for seed in range(300):
        rng = random.Random(seed)
        notebook, applied = mangle(completed(last_answer="gap = p + 7"), rng)
        assert "last" not in marks(hand_in(tmp_path, notebook)), (seed, applied)

import random
from dataclasses import astuple, replace

import pytest
from bs4 import BeautifulSoup

from fitmark.reports import findings
from fitmark.reports.class_report import class_report
from fitmark.reports.class_statistics import class_statistics
from fitmark.results import Note, Part, StudentResult

from .samples import link, question, simulated_class, student

RIGHT = Part("p", "correct", 1, "0.169")
ODDS = Part("p", "mistake", 0, "0.203", "That is the odds.", "odds", "Odds for probability")


def read(results):
    return BeautifulSoup(class_report("Logit", results, link), "html.parser")


def words(page, selector):
    return " ".join(page.select_one(selector).get_text(" ").split())


def wrong(number):
    return Part("p", "wrong", 0, str(number), number=number)


def answering(parts, variant=lambda number: None):
    return [
        student([question("p", p.outcome, p.credit, parts=(p,))], f"s{n:03}", variant=variant(n))
        for n, p in enumerate(parts)
    ]


def clusters(results):
    found = findings.clusters(class_statistics(results).items, results)
    return [(cluster.given, len(cluster.examples)) for cluster in found]


def test_work_marked_as_a_whole_does_not_keep_the_scores_waiting():
    page = read([*answering([RIGHT] * 6), StudentResult("paper", "graded", 1, 1)])
    assert page.select_one("#scores figure")
    assert words(page, "#scores .advice") == (
        "Before late penalties. Left out with a total only: 1 student."
    )


def test_statistics_agree_with_r():
    """In R: x <- outer(1:24, 1:5, function(i, j) pmin(2, (i*i*j + i) %% 5 %/% 2 + (i > 4*j))),
    then quantile, sd, cor.test(x[, j], rowSums(x[, -j])), and alpha as 1 - 1/F for students in
    the two-way anova, with qf for its interval."""
    results = [
        student(
            [
                question(f"q{j}", score=min(2, (i * i * j + i) % 5 // 2 + (i > 4 * j)), max_score=2)
                for j in range(1, 6)
            ],
            f"s{i}",
        )
        for i in range(1, 25)
    ]
    stats = class_statistics(results)
    assert [stats.mean, stats.sd, *stats.quartiles] == pytest.approx(
        [5.54166667, 1.99954705, 4, 6, 7]
    )
    assert astuple(stats.alpha) == pytest.approx([0.413457182, -0.0621594789, 0.715681847])
    assert [item.average for item in stats.items] == pytest.approx(
        [0.625, 0.4375, 0.6875, 0.541666667, 0.479166667]
    )
    assert [item.discrimination.value for item in stats.items] == pytest.approx(
        [0.0868508492, 0.198810693, 0.217860097, 0.262349073, 0.286908078]
    )
    assert astuple(stats.items[0].discrimination)[1:] == pytest.approx([-0.328038814, 0.473652963])


def test_waiting_marks_and_penalties_are_not_counted():
    results = [
        student([question("a"), question("b", score=1 if n < 3 else None)], f"s{n}", penalty=0.5)
        for n in range(30)
    ]
    results[0] = student([question("a", "key_error", None), question("b")], "s0")
    results.append(StudentResult("t", "failed", None, 2))
    stats = class_statistics(results)
    assert (stats.totals, stats.out_of) == ([1] * 29, 1)
    assert [item.average for item in stats.items] == [1, None]
    assert "waiting: 1 question and 1 student" in words(read(results), "#scores")


@pytest.mark.parametrize(("size", "charts"), [(0, 0), (1, 0), (4, 0), (5, 1), (19, 1), (20, 2)])
def test_a_small_class_is_told_what_is_left_out(size, charts):
    page = read(simulated_class(size))
    text = words(page, "main")
    assert len(page.select("svg")) == charts
    assert ("Cronbach" in text) == (size >= 20)
    assert ("they need 20 students" in text) == (0 < size < 20)
    assert ("it needs 5 students" in text) == (0 < size < 5)


def test_a_large_class_stays_short():
    page = read(simulated_class(2000))
    assert "2,000 students marked" in words(page, "header")
    assert len(page.select("a")) - len(page.select("#students a, .more a")) < 150


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("score", "most"), [(0, 1), (1, 1), (None, 1), (0, 0), (3, 1), (0.1, 0.1)])
def test_a_class_with_no_spread(score, most):
    asked = [question(name, score=score, max_score=most) for name in "abc"]
    text = words(read([student(asked, f"s{n}") for n in range(25)]), "main")
    assert "Cronbach" not in text
    assert "nan" not in text.split()


def test_the_same_marks_give_the_same_page():
    results = simulated_class(25)
    shuffled = random.Random(0).sample(results, 25)
    assert class_report("T", results, link) == class_report("T", shuffled, link)


def test_it_leads_with_the_commonest_mistake():
    sign = replace(ODDS, mistake="sign", mistake_title="Sign")
    page = read(answering([sign] * 3 + [ODDS] * 6 + [RIGHT] * 11))
    assert page.section["id"] == "reteach"
    assert words(page, "#reteach li").startswith("6 of 20 Odds for probability")
    assert page.select_one("#reteach a[href$='#q-p']")["href"] == "s003/hw.html#q-p"


def test_a_mistake_counts_once_per_student_and_not_when_overruled():
    twice = student([question(name, "mistake", 0, parts=(ODDS,)) for name in "ab"])
    overruled = student([question("a", "mistake", 1, parts=(ODDS,), hand_marked=True)], "t")
    (mistake,) = findings.named_mistakes(class_statistics([twice, overruled]).items)
    assert (len(mistake.examples), len(mistake.items)) == (1, 2)


def test_a_general_slip_in_two_questions_is_two_mistakes():
    part = replace(ODDS, mistake="wrong-sign", mistake_title="Sign reversed")
    twice = student([question(name, "mistake", 0, parts=(part,)) for name in "ab"])
    mistakes = findings.named_mistakes(class_statistics([twice]).items)
    assert [len(each.items) for each in mistakes] == [1, 1]


def test_clusters_join_roundings_and_leave_out_named_mistakes():
    parts = [wrong(x) for x in (0.831, 0.831, 0.83112, 0.5, 3811.2, 3813.2, 3814.9)]
    assert clusters(answering(parts + [ODDS] * 5 + [RIGHT] * 10)) == [("0.831", 3)]


def test_a_cluster_is_judged_against_the_variants_it_is_on():
    def variant(number):
        return number // 20

    assert clusters(answering([wrong(0.4)] * 4 + [RIGHT] * 396, variant)) == [("0.4", 4)]
    assert clusters(answering(([wrong(0.4)] + [RIGHT] * 99) * 4)) == []


def test_many_different_wrong_answers_are_pointed_out():
    page = read(answering([wrong(n / 100) for n in range(12)] + [RIGHT] * 8, lambda n: n))
    assert "no named mistake 12 of 20 Title of p" in words(page, "#unexplained")
    assert "The same wrong answer" not in words(page, "#unexplained")


def test_a_question_that_strong_students_miss_is_pointed_out():
    results = [
        student([question(x, score=(n + (x == "z")) % 2) for x in "abcz"], f"s{n}")
        for n in range(20)
    ]
    assert "Stronger students did worse Title of z" in words(read(results), "#unexplained")


def test_who_needs_a_look():
    doubt = Note("Matches variant 3", review=True, private=True)
    page = read(
        [
            student([question()], "fine", notes=(Note("Renamed"),)),
            replace(student([question()], "AD\\kv 1", notes=(doubt,)), status="review"),
            student([question()], "cleared", notes=(replace(doubt, review=False),)),
            student([question("k", "key_error", None), question("m", "manual", None)], "held"),
            StudentResult("broken", "failed", None, 1, notes=(Note("Empty file"),)),
            StudentResult("absent", "missing", None, 1),
        ]
    )
    text = words(page, "#attention")
    for expected in (
        "broken Empty file",
        "Matches variant 3",
        "Title of k",
        "Title of m",
        "absent",
    ):
        assert expected in text
    assert "fine" not in text
    assert "cleared" not in text
    addresses = [a["href"] for a in page.select("a")]
    assert "AD%5Ckv%201/hw.html" in addresses
    assert "absent/hw.html" not in addresses


def test_a_blank_submission_is_listed_and_does_not_inflate_reliability():
    results = simulated_class(25)
    nothing = [replace(q, outcome="unanswered", score=0, parts=()) for q in results[0].questions]
    everyone = [*results, student(nothing, "empty")]
    stats = class_statistics(everyone)
    assert stats.alpha == class_statistics(results).alpha
    assert min(stats.totals) == 0
    assert stats.items[-1].average is None  # the only essay marked so far is the blank one
    assert "empty" in words(read(everyone), "#attention")


def test_questions_keep_their_own_numbers():
    page = read([student([question("a", title="3. Odds"), question("b", title="4a. Risk")])])
    assert words(page, "#item-2 th") == "4a Risk"


def test_everybody_behind_a_count_is_listed():
    page = read(answering([ODDS] * 10))
    assert words(page, "#mistakes summary") == "and 6 more"
    for section in ("#reteach", "#mistakes"):
        linked = [a.text for a in page.select(f"{section} a") if "hw.html" in a["href"]]
        assert linked == [f"s{n:03}" for n in range(10)]

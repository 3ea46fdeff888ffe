"""What the desk hands out and stores, through the calls that its page makes."""

import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from fitmark.desk import claims
from fitmark.gradebook.standing import class_results
from tests.course import builder
from tests.course.builder import NAME, edit_source, hand_in, mark_by_hand
from tests.desk.classroom import ESSAY, HALF, ODDS, PLOT, WORDS, fitmark, marks, scores


def dealt(marker, question, after=None):
    return marker("next", question=question, after=after, named=True)["answer"]


def whose(answer):
    return re.findall(r"\((\w+\d)\)", answer["name"])


def mark_all(marker, question):
    order, answer = [], None
    while answer := dealt(marker, question, answer and answer["id"]):
        marker("save", question=question, seen=answer["seen"], points=1)
        order.append(sorted(whose(answer)))
    return order


def test_identical_answers_come_once_and_similar_ones_together(ana):
    order = mark_all(ana, ESSAY)
    assert sorted(order) == [["ada01"], ["bo002", "cy003"], ["di004"], ["ed005"], ["mal06"]]
    assert abs(order.index(["ada01"]) - order.index(["di004"])) == 1


def test_one_sentence_is_two_answers_if_its_number_is_only_one_students(course, regrade, ana):
    for student, odds in (("x1", "odds = 4.321"), ("x2", "odds = 4.321"), ("x3", "odds = 9.0")):
        hand_in(course, student, builder.RIGHT | {"odds-answer": odds, "essay": "Odds of 4.32."})
    regrade()
    sizes = {}
    while answer := ana("next", question=ESSAY)["answer"]:
        ana("save", question=ESSAY, seen=answer["seen"], points=1)
        if "4.32" in answer["work"]:
            (number,) = answer["numbers"]
            sizes[number["finding"], number["source"]] = len(answer["students"])
    assert sizes == {
        ("their odds", "4.321 in odds, which lost marks"): 2,
        ("matches nothing of theirs", ""): 1,
    }


def test_markers_on_two_servers_never_get_the_same_answer(course, ana, ben):
    with ThreadPoolExecutor() as threads:
        orders = list(threads.map(mark_all, (ana, ben), (ESSAY, ESSAY)))
    students = [student for order in orders for batch in order for student in batch]
    assert sorted(students) == sorted(scores(course, ESSAY))


def test_an_answer_that_was_left_open_is_dealt_again(ana, ben, monkeypatch):
    monkeypatch.setattr(claims, "LEASE_SECONDS", -1)
    assert dealt(ana, ESSAY)["id"] == dealt(ben, ESSAY)["id"]


def test_a_mark_from_the_formgrader_is_neither_dealt_nor_overwritten(course, ana):
    answer = ana.open(ESSAY, "ed005")
    mark_by_hand(course, "ed005", "essay", 2)
    mark_by_hand(course, "ada01", "essay", 3)
    assert ana("save", 409, question=ESSAY, seen=answer["seen"], points=0)["conflict"]
    assert not {"ada01", "ed005"} & {each for batch in mark_all(ana, ESSAY) for each in batch}


def test_a_save_whose_reply_was_lost_can_be_sent_again(course, ana):
    request = {"question": ESSAY, "seen": dealt(ana, ESSAY)["seen"], "points": 2, "token": "t"}
    assert ana("save", **request) == ana("save", **request)


def test_a_mark_for_work_that_has_been_replaced_is_refused(course, regrade, ana):
    answer = ana.open(ESSAY, "ed005")
    hand_in(course, "ed005", builder.RIGHT | {"essay": "Second thoughts."})
    regrade()
    assert ana("save", 409, question=ESSAY, seen=answer["seen"], points=2)["changed"]
    assert "Second thoughts" in ana.open(ESSAY, "ed005")["work"]


def test_names_are_hidden_unless_asked_for(ana):
    handle = ana.handle("ada01")
    replies = [
        ana("open", question=ESSAY, students=[handle]),
        ana("notebook", question=ESSAY, student=handle),
        ana("answers", question=ESSAY),
    ]
    assert not re.search("Ada|Lovelace|ada01", json.dumps(replies))
    assert (
        "Ada Lovelace"
        in ana("open", question=ESSAY, students=[handle], named=True)["answer"]["work"]
    )


def test_a_plot_comes_with_what_was_recognised(ana):
    view = ana("open", question=PLOT, students=[ana.handle("bo002")])
    assert view["answer"]["ticks"] == [view["question"]["rubric"][0]["id"]]
    assert "key.plot" not in json.dumps(view["question"])


def test_everything_that_waits_is_on_the_overview(ana):
    overview = ana("overview")
    waiting = {each["key"]: each["waiting"] for each in overview["questions"]}
    assert [waiting[key] for key in (WORDS, ESSAY, PLOT, HALF)] == [6, 6, 2, 1]
    assert "no_such_package" in json.dumps(overview["reviews"])
    assert [work["name"] for work in overview["ungraded"]] == ["Nils Bohlin (nil07)"]
    assert "The key failed" in dealt(ana, HALF)["verdict"]
    assert overview["stale"] == ""


def test_repairs_survive_a_regrade_and_students_are_told_why(course, regrade, ana):
    (fault,) = ana("faults", question=ODDS)["mistakes"]
    ana("repair", question=ODDS, kind="mistake", match=fault["match"], credit=0.5, reason="Unclear")
    ana("repair", question=HALF, kind="drop", reason="It was unfair")
    seen = ana.open(f"{NAME}/p", "mal06")["seen"]
    ana("save", question=f"{NAME}/p", seen=seen, points=1.5, reason="A typing slip")
    edit_source(course, "Doubling a half", "Twice a half")
    assert "out of date" in ana("overview")["stale"]
    regrade(force=True)
    assert (scores(course, ODDS)["cy003"], scores(course, f"{NAME}/p")["mal06"]) == (1, 1.5)
    assert marks(course, HALF)["di004"].max_score == 0
    assert "Unclear" in builder.page_of(course, "cy003")
    for words in ("A typing slip", "It was unfair", "Does not count"):
        assert words in builder.page_of(course, "mal06")


def test_a_pair_is_marked_once(course, ana):
    ana("join", student=ana.handle("bo002"), text="cy003")
    assert ana("student", student=ana.handle("cy003"))["group"] == ["bo002"]
    ana("save", question=ESSAY, seen=ana.open(ESSAY, "bo002")["seen"], points=2)
    assert scores(course, ESSAY)["cy003"] == 2


def test_the_report_drops_a_review_that_is_cleared(ana):
    def attention():
        page = ana.desk.page(lambda calls: calls.report_page()).result()
        return page.partition("Marked, but check")[2].partition("<h3>")[0]

    assert "ed005" in attention()
    review = next(each for each in ana("overview")["reviews"] if "ed005" in each["name"])
    ana("clear_review", student=review["student"], notes=review["notes"])
    assert "ed005" not in attention()


@pytest.mark.parametrize(
    ("call", "request_"),
    [
        ("pile", {}),
        ("next", {"question": "quiz/none"}),
        ("open", {"question": ESSAY, "students": ["0"]}),
        ("save", {"question": ESSAY, "points": "2"}),
        ("save", {"question": ESSAY, "points": 2}),
        ("repair", {"question": ODDS, "kind": "double"}),
        ("overview", {"marker": " "}),
    ],
)
def test_a_bad_call_gets_a_message(ana, call, request_):
    assert ana(call, 400, **request_)["message"]


def test_a_gradebook_that_refuses_a_mark_says_so_and_recovers(course, ana):
    request = {"question": ESSAY, "seen": ana.open(ESSAY, "ed005")["seen"], "points": 2}
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        database.execute(
            "create trigger full before update on grade begin select raise(abort, 'disk full'); end"
        )
        assert "disk full" in ana("save", 400, **request)["message"]
        database.execute("drop trigger full")
    assert scores(course, ESSAY)["ed005"] is None
    ana("save", **request)
    assert scores(course, ESSAY)["ed005"] == 2


def share_of(course, marker):
    page = (course.root / "shares" / f"{NAME}-{marker}.html").read_text()
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def saved_marks(course, marker, points, at="2030-01-01T10:00:00Z"):
    start = share_of(course, marker)
    given = [
        {"question": pile["question"]["key"], "answer": answer["id"], "points": points}
        | {"token": f"{answer['id']} {pile['question']['key']} {at}", "at": at}
        for pile in start["piles"]
        for answer in pile["answers"]
    ]
    path = course.root / f"{marker}-{points}.json"
    path.write_text(json.dumps({"format": 1, "share": start["id"], "marks": given}))
    return path


def test_shares_split_the_work_and_keep_it_from_the_desk(course, ana):
    fitmark(course, "mark", "--share", "Cai", "--share", "Dee")
    assert dealt(ana, ESSAY) is None
    assert "already in somebody's hands" in fitmark(course, "mark", "--share", "Eve", expect=1)
    files = saved_marks(course, "Cai", 1), saved_marks(course, "Dee", 2)
    fitmark(course, "mark", "--take", files[0])
    (out,) = ana("overview")["shares"]
    assert out["marker"] == "Dee"
    fitmark(course, "mark", "--take", files[1])
    waiting = [each for result in class_results(course, NAME) for each in result.waiting]
    assert [each for each in waiting if each.kind == "manual"] == []


def test_a_share_can_be_put_back_on_the_desk(course, ana):
    fitmark(course, "mark", "--share", "Cai")
    ana("recall", share=ana("overview")["shares"][0]["id"])
    assert len(mark_all(ana, ESSAY)) == 5


def test_taking_a_share_undoes_nothing(course, regrade, ana):
    fitmark(course, "mark", "--share", "Cai", "--question", "essay")
    first, later = (
        saved_marks(course, "Cai", 1),
        saved_marks(course, "Cai", 2, "2030-01-02T10:00:00Z"),
    )
    hand_in(course, "bo002", builder.RIGHT | {"essay": "Now I know."})
    regrade()
    ana("save", question=ESSAY, seen=ana.open(ESSAY, "ada01")["seen"], points=3)
    said = fitmark(course, "mark", "--take", later, expect=1)
    assert "bo002, essay: That answer has changed" in said
    assert "ada01, essay: Ana has marked that" in said
    ana("save", question=ESSAY, seen=ana.open(ESSAY, "ed005")["seen"], points=0)
    for file in (first, later):
        fitmark(course, "mark", "--take", file, expect=1)
    assert scores(course, ESSAY) == {
        "ada01": 3,
        "bo002": None,
        "cy003": 2,
        "di004": 2,
        "ed005": 0,
        "mal06": 2,
    }


def test_the_wrong_file_is_refused_by_name(course):
    fitmark(course, "mark", "--share", "Cai", "--answers", 1)
    page = course.root / "shares" / f"{NAME}-Cai.html"
    assert "Save my marks" in fitmark(course, "mark", "--take", page, expect=2)
    marks_file = saved_marks(course, "Cai", 1)
    marks_file.write_text(marks_file.read_text().replace(share_of(course, "Cai")["id"], "0" * 16))
    assert "not written in this course" in fitmark(course, "mark", "--take", marks_file, expect=2)

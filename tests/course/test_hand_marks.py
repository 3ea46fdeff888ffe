"""Hand marks, rubrics and repairs, as the desk and the formgrader make them."""

import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from msgspec.structs import replace

from fitmark.assignments.folder import Course
from fitmark.course.grading.grade import grade
from fitmark.course.handback.feedback import refresh_feedback
from fitmark.course.preparing.release import release
from fitmark.errors import FitmarkError, WrongCall
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.hand_marks import Seen
from fitmark.gradebook.history import history_rows
from fitmark.gradebook.ledger import Repair
from fitmark.gradebook.markbook import AnswerChanged, Conflict, MarkBook
from fitmark.gradebook.markers import compare_markers
from fitmark.gradebook.records import Record, read_records
from fitmark.gradebook.score_writer import ScoreWriter
from fitmark.gradebook.standing import class_results
from fitmark.gradebook.student_ids import assignment_path
from fitmark.results import Note
from tests.course import builder
from tests.course.builder import NAME, RIGHT, edit_source, hand_in, mark_by_hand, page_of

WORDS, P = "quiz/words", "quiz/p"
ITEMS = ["1 point: names the odds.", "2 points: says which way they move."]


def quiz(items=ITEMS):
    cells = builder.quiz()
    cells[-1].source = cells[-1].source.replace(builder.SCHEME, "\n".join(items))
    return cells


@pytest.fixture(scope="module")
def graded_class(tmp_path_factory, released_quiz, runner):
    """Automatic marks: ann 9, bob 7 (odds for a probability), cat 7 (p = 0.123)."""
    root = shutil.copytree(released_quiz, tmp_path_factory.mktemp("class") / "course")
    builder.save_source(root, quiz())
    course = Course.open(root)
    hand_in(course, "ann")
    hand_in(course, "bob", RIGHT | {"p-answer": "p = odds"})
    hand_in(course, "cat", RIGHT | {"p-answer": "p = 0.123", "words": "No idea."})
    grade(course, NAME, runner)
    return root


@pytest.fixture
def course(graded_class, tmp_path):
    return Course.open(shutil.copytree(graded_class, tmp_path / "course"))


@contextmanager
def opened(course):
    with open_gradebook(course) as gradebook:
        yield MarkBook(course, gradebook, NAME)


@pytest.fixture
def book(course):
    with opened(course) as book:
        yield book


def answer(book, student, question=WORDS):
    (found,) = book.answers(question, student)
    return found


def save(book, student, question=WORDS, marker="kim", **mark):
    return book.save(question, {student: answer(book, student, question).seen}, marker, **mark)


def results(course):
    """Having checked that nbgrader shows the same."""
    found = {result.student: result for result in class_results(course, NAME)}
    with open_gradebook(course) as gradebook:
        for result in found.values():
            if result.score is not None:
                row = gradebook.find_submission(NAME, result.student)
                assert (row.score, row.max_score) == pytest.approx((result.score, result.max_score))
                assert row.needs_manual_grade == bool(result.waiting)
                assert row.notebooks[0].flagged == (result.status == "review")
    return found


def totals(course):
    return [result.score for result in results(course).values()]


def store(course, student, change):
    """Stands for a grading that ends in this record."""
    with open_gradebook(course) as gradebook:
        record = change(read_records(gradebook, NAME)[student])
        return ScoreWriter(course, gradebook, NAME).write(student, record)


def failure(record):
    return Record({"submission": "unreadable"}, notes=(Note("Cannot be read."),), failed=True)


def test_ticks_and_a_comment_reach_nbgrader_and_the_page(course, book):
    odds, way = book.rubric(WORDS)
    save(book, "ann", ticks=[way.id], comment="Name them.")
    result = results(course)["ann"]
    assert (result.score, result.final) == (11, True)
    assert [(t.points, t.earned) for t in result.questions[-1].ticks] == [(1, False), (2, True)]
    assert book.gradebook.find_comment("words", NAME, NAME, "ann").comment == "Name them."
    refresh_feedback(course, NAME)
    assert odds.text in page_of(course, "ann")
    assert book.comments(WORDS) == ["Name them."]


def test_the_formgrader_and_the_desk_take_turns(course, book):
    save(book, "ann", points=1, comment="Thin.")
    seen = answer(book, "ann").seen
    mark_by_hand(course, "ann", "words", 2.5, "Better than I thought.")
    with pytest.raises(Conflict, match="formgrader"):
        book.save(WORDS, {"ann": seen}, "kim", points=0)
    assert totals(course) == [11.5, 7, 7]
    book.undo(book.last_action("formgrader"), "kim")
    assert (totals(course), answer(book, "ann").result.comment) == ([10, 7, 7], "Thin.")
    assert [row[-1] for row in history_rows(book)][:3] == [
        "1 out of 3",
        "comment: Thin.",
        "2.5 out of 3 (undone)",
    ]


def test_saving_twice_is_safe_even_after_an_undo(course, book):
    seen = {each: answer(book, each).seen for each in ("ann", "bob")}
    action = book.save(WORDS, seen, "kim", points=2, token="t")
    assert book.save(WORDS, seen, "lee", points=2) == action
    assert totals(course) == [11, 9, 7]
    assert book.undo(action, "kim") == book.undo(action, "kim")
    assert book.save(WORDS, seen, "kim", points=2, token="t") == action
    assert (totals(course), book.last_action("kim")) == ([9, 7, 7], None)


def race(course, seen):
    """Four markers save at once. Returns the marks that were not refused."""

    def attempt(points):
        with opened(course) as own:
            try:
                own.save(WORDS, seen, f"marker {points}", points=points)
            except Conflict:
                return None
            return points

    with ThreadPoolExecutor(4) as pool:
        return [each for each in pool.map(attempt, range(4)) if each is not None]


def test_of_markers_at_once_only_one_is_saved(course, book):
    seen = {"ann": answer(book, "ann").seen}
    (winner,) = race(course, seen)
    assert totals(course)[0] == 9 + winner
    book.save(WORDS, seen, "boss", points=0.5, overwrite=True)
    assert totals(course)[0] == 9.5


@pytest.mark.parametrize(
    "mark", [{"points": 3.5}, {"points": -1}, {"points": float("nan")}, {"ticks": ["nope"]}]
)
def test_a_bad_mark_is_refused(book, mark):
    with pytest.raises(WrongCall):
        save(book, "ann", **mark)
    assert book.history() == []


def test_a_changed_answer_refuses_the_whole_save(course, book):
    seen = {"ann": answer(book, "ann").seen, "bob": Seen("something else")}
    with pytest.raises(AnswerChanged) as refused:
        book.save(WORDS, seen, "kim", points=3)
    assert (refused.value.students, totals(course)) == (["bob"], [9, 7, 7])


def test_changing_an_item_moves_everybody_who_has_it(course, book):
    odds, way = book.rubric(WORDS)
    vague = book.add_item(WORDS, "kim", -0.5, "Vague.")
    assert book.add_item(WORDS, "lee", -0.5, "Vague.") == vague
    save(book, "ann", ticks=[odds.id, way.id, vague.id])
    save(book, "bob", ticks=[odds.id], marker="lee")
    save(book, "cat", ticks=[vague.id])
    assert totals(course) == [11.5, 8, 7]
    figures = [(f.marker, f.count, f.mean, f.others_mean) for f in compare_markers(book)]
    assert figures == [("kim", 2, 1.25, 1), ("lee", 1, 1, 1.25)]
    action = book.change_item(WORDS, odds.id, "kim", points=0.5)
    assert totals(course) == [11, 7.5, 7]
    book.undo(action, "kim")
    assert totals(course) == [11.5, 8, 7]


@pytest.mark.parametrize(
    ("items", "score", "status"),
    [
        (["2 points: says in which way they move.", "1 point: names the odds!"], 11, "graded"),
        (["2 points: gives the direction.", ITEMS[0]], 11, "graded"),
        (["1.5 points: names the odds.", "1.5 points: says which way they move."], 10.5, "graded"),
        ([*ITEMS, "1 point: is brief."], 11, "review"),
        (ITEMS[:1], 9, "review"),
    ],
)
def test_ticks_survive_an_edited_scheme(course, book, regrade, items, score, status):
    save(book, "ann", ticks=[book.rubric(WORDS)[1].id])
    builder.save_source(course.root, quiz(items))
    regrade(course)
    assert (totals(course)[0], results(course)["ann"].status) == (score, status)
    builder.save_source(course.root, quiz())
    regrade(course)
    assert (totals(course)[0], results(course)["ann"].status) == (11, "graded")


def test_marks_follow_a_question_that_is_renamed_removed_and_put_back(course, book, regrade):
    save(book, "ann", ticks=[book.rubric(WORDS)[1].id], comment="Name them.")
    mark_by_hand(course, "cat", "words", 0.5, "Ask me.")
    book.repair(P, "kim", Repair("everybody"))
    renamed = quiz()
    for cell in renamed:
        if cell.id in ("words", "p"):
            cell.metadata.nbgrader.grade_id += "-2"
    for cells, marks in [(renamed, [11, 9, 9.5]), (quiz()[:-2], [9, 9, 9]), (quiz(), [11, 9, 9.5])]:
        builder.save_source(course.root, cells)
        regrade(course)
        assert totals(course) == marks
    comments = [each.result.comment for each in book.answers(WORDS)]
    assert comments == ["Name them.", "", "Ask me."]
    assert answer(book, "ann").mark.marker == "kim"


def test_an_earlier_answer_gets_its_mark_back(course, book):
    save(book, "ann", points=3, comment="Good.")
    first = answer(book, "ann").fingerprint

    def answering(fingerprint):
        return lambda r: replace(r, answers=r.answers | {WORDS: fingerprint}, attempt=fingerprint)

    assert "queued again" in store(course, "ann", answering("second"))[1][0]
    again = answer(book, "ann")
    assert (again.result.score, again.result.comment, again.earlier.points) == (None, "", 3)
    mark_by_hand(course, "ann", "words", 1, "Worse.")
    for fingerprint, mark in [(first, (3, "Good.")), ("second", (1, "Worse."))]:
        store(course, "ann", answering(fingerprint))
        question = results(course)["ann"].questions[-1]
        assert (question.score, question.comment) == mark


def test_a_fault_on_work_in_review_loses_neither_marks_nor_the_review(course, book):
    doubt = Note("Look at this.", review=True)
    record, _ = store(course, "ann", lambda r: replace(r, notes=(doubt,)))
    save(book, "ann", points=3)
    store(course, "ann", lambda _: Record({}, notes=(Note("A fault."), doubt), failed=True))
    assert results(course)["ann"].status == "failed"
    store(course, "ann", lambda _: record)
    result = results(course)["ann"]
    assert (result.score, result.status, result.final) == (12, "review", False)
    assert book.clear_review("ann", "kim", notes=["Something older."]) == 0
    action = book.clear_review("ann", "kim")
    assert results(course)["ann"].final
    book.undo(action, "kim")
    assert results(course)["ann"].status == "review"


def test_the_formgraders_flag_is_the_review(course, book):
    for flagged, status in [(True, "review"), (False, "graded"), (True, "review")]:
        book.gradebook.find_submission_notebook(NAME, NAME, "ann").flagged = flagged
        book.gradebook.db.commit()
        assert results(course)["ann"].status == status


def test_points_that_change_while_work_has_failed_need_a_review(course, regrade):
    mark_by_hand(course, "ann", "words", 3)
    store(course, "ann", failure)
    edit_source(course, '"points": 3', '"points": 6')
    result = regrade(course).of["ann"]
    assert (result.score, result.status) == (12, "review")
    mark_by_hand(course, "ann", "words", 6)
    assert results(course)["ann"].final


def test_a_question_worth_nothing_holds_nobody_up(course, regrade):
    edit_source(course, '"points": 3', '"points": 0')
    regrade(course)
    assert [result.final for result in results(course).values()] == [True] * 3


def test_work_that_could_not_be_graded_gets_a_total(course, book, regrade):
    (hand_in(course, "dan") / "quiz.ipynb").write_text("")
    regrade(course)
    action = book.mark_whole("dan", book.ungradable()["dan"], "kim", 8.5, "From your PDF.")
    with pytest.raises(Conflict):
        book.mark_whole("dan", book.ungradable()["dan"], "lee", 2)
    regrade(course)
    assert (results(course)["dan"].score, results(course)["dan"].final) == (8.5, True)
    assert all(text in page_of(course, "dan") for text in ("From your PDF.", "8.5"))
    undone = book.undo(action, "kim")
    assert results(course)["dan"].status == "failed"
    assert book.gradebook.find_submission(NAME, "dan").score == 0
    book.undo(undone, "kim")
    hand_in(course, "dan")
    regrade(course)
    assert (results(course)["dan"].score, results(course)["dan"].status) == (9, "graded")


@pytest.mark.parametrize(
    ("question", "repair", "marks", "out_of"),
    [
        (None, Repair("mistake", "odds-for-probability", 0.5), [9, 8, 7], 12),
        (P, Repair("answer", "0.1230", 0.25), [9, 7, 7.5], 12),
        (P, Repair("answer", "0", 1), [9, 7, 7], 12),
        (WORDS, Repair("everybody"), [12, 10, 10], 12),
        (P, Repair("drop"), [7, 7, 7], 10),
    ],
)
def test_a_repair_survives_a_regrade_and_can_be_undone(
    course, book, regrade, question, repair, marks, out_of
):
    action = book.repair(question, "kim", repair)
    assert book.repair(question, "kim", repair) == action
    assert totals(course) == marks
    edit_source(course, "What does the slope say?", "What does the slope mean?")
    assert regrade(course).marked == 3
    assert (totals(course), results(course)["ann"].max_score) == (marks, out_of)
    book.undo(action, "kim")
    assert (totals(course), results(course)["ann"].max_score, book.repairs()) == ([9, 7, 7], 12, [])


def test_an_overruled_mark_gives_its_reason_and_beats_credit(course, book):
    save(book, "bob", P, points=0.5, reason="We spoke about this.")
    book.repair(P, "kim", Repair("mistake", "odds-for-probability"))
    refresh_feedback(course, NAME)
    assert totals(course)[1] == 7.5
    assert "We spoke about this." in page_of(course, "bob")


@pytest.mark.parametrize("imported", [True, False])
def test_a_pair_is_marked_once(course, book, imported):
    if imported:
        origins = {each: {"sender": "40117"} for each in ("ann", "bob")}
        assignment_path(course, NAME).parent.mkdir(parents=True)
        assignment_path(course, NAME).write_text(json.dumps({"origins": origins}))
    else:
        book.join(["bob", "ann"], "kim")
    mark_by_hand(course, "ann", "words", 2, "Well done, Ann.")
    assert (totals(course), answer(book, "bob").result.comment) == ([11, 9, 7], "")
    save(book, "ann", points=3, comment="Well done, both.")
    assert (totals(course), answer(book, "bob").result.comment) == ([12, 10, 7], "Well done, both.")
    mark_by_hand(course, "bob", "words", 1)
    assert totals(course) == [12, 8, 7]


def test_a_page_that_was_overwritten_or_orphaned_is_written_again(course, book):
    old = page_of(course, "ann")
    save(book, "ann", points=2.5)
    refresh_feedback(course, NAME)
    new = page_of(course, "ann")
    (course.feedback("ann", NAME) / "quiz.html").write_text(old)
    refresh_feedback(course, NAME)
    assert page_of(course, "ann") == new
    shutil.rmtree(course.submitted("ann", NAME))
    save(book, "ann", points=1.25)
    refresh_feedback(course, NAME)
    assert "10.25" in page_of(course, "ann")


def test_solutions_wait_for_the_last_extension(course):
    closed = 'time_zone = "UTC"\n'
    closed += '[assignments.quiz]\ndue = "2001-01-01 12:00"\ncloses = "2001-01-02 12:00"\n'
    extended = closed + 'extensions.zed = "2099-01-01 12:00"\n'
    for settings in (closed, extended, ""):
        (course.root / "fitmark.toml").write_text(settings)
        course = Course.open(course.root)
        if settings == closed:
            refresh_feedback(course, NAME, solutions=True)
        else:
            with pytest.raises(FitmarkError, match="still open"):
                refresh_feedback(course, NAME, solutions=True)
        refresh_feedback(course, NAME)
        assert (builder.MODEL_ANSWER in page_of(course, "ann")) == (settings == closed)


@pytest.mark.parametrize("seed", range(3))
def test_the_last_mark_given_for_an_answer_always_stands(course, book, seed):
    luck, given = random.Random(seed), []
    record = read_records(book.gradebook, NAME)["ann"]
    fingerprint = record.answers[WORDS]
    for _ in range(25):
        step, points = (
            luck.choice(["desk", "formgrader", "resubmit", "fail", "undo"]),
            luck.random(),
        )
        points = round(3 * points, 3)
        if step == "desk":
            given.append((fingerprint, points, save(book, "ann", points=points)))
        elif step == "formgrader":
            mark_by_hand(course, "ann", "words", points)
            given.append((fingerprint, points, answer(book, "ann").version))
        elif step == "undo" and given:
            book.undo(given.pop(luck.randrange(len(given)))[2], "kim")
        else:
            if step == "fail":
                store(course, "ann", failure)
            fingerprint = luck.choice("abc")
            now = replace(
                record, answers=record.answers | {WORDS: fingerprint}, attempt=fingerprint
            )
            store(course, "ann", lambda _, now=now: now)
        expected = [None, *(mark for each, mark, _ in given if each == fingerprint)][-1]
        assert answer(book, "ann").result.score == expected
        assert book.gradebook.find_grade("words", NAME, NAME, "ann").manual_score == expected


def test_marks_follow_folders_that_are_renamed_or_swapped(course, book, runner):
    save(book, "ann", points=2, comment="Good.")
    book.repair(P, "kim", Repair("everybody"))
    shutil.copytree(course.source(NAME), course.source("other"))
    assert release(course, "other", runner).ok
    for moves in [[(NAME, "week-1")], [("week-1", "x"), ("other", "week-1"), ("x", "other")]]:
        for old, new in moves:
            course.source(old).rename(course.source(new))
        found = grade(Course.open(course.root), new, runner).results
        assert [result.score for result in found] == [11, 9, 9]
        assert found[0].questions[-1].comment == "Good."
    assert {result.status for result in class_results(course, "week-1")} == {"missing"}
    assert {each.name for each in book.gradebook.assignments} == {"other", "week-1"}

"""Plays random terms through the commands, and checks every step against an independent model.

FITMARK_TERMS=1000:7 plays 1,000 terms from seed 7. Add -s to see how often each thing happened.
"""

import json
import os
import pickle
import random
import re
import shutil
import sys
from collections import Counter
from dataclasses import replace
from datetime import datetime
from functools import cache, wraps

import nbgrader.api
import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from fitmark.assignments import assignment
from fitmark.course.running import Runner
from tests.course.term import STRAYS, Term, secrets_in
from tests.course.term_model import KEYED, QUESTIONS
from tests.lms.simulated import LMSS

TERMS, _, SEED = os.environ.get("FITMARK_TERMS", "12:1").partition(":")
STEPS = 5
NAMES = ["quiz", "week [1]", "Übung 1? 100%41", "hw*.1 'b' #2"]
EDITS = ["term", "pool", "rows", "key", "points", "wording", "id", "remove", "put back", "rename"]
EDITS += ["due", "closes", "extension", "stray", "swap ids", "order", "notebook's name"]
WORK = ["new"] * 5 + ["again", "again", "unreadable", "another week's", "a friend's"]
KINDS_OF_STEP = []


def step(method):
    """A rule. Hypothesis dwells on a few in each term, so one of any kind often follows."""
    KINDS_OF_STEP.append(method)

    @wraps(method)
    def played(self):
        self.play(method)
        if self.luck.random() < 0.7:
            self.marks_are_deserved()
            self.play(self.luck.choice(KINDS_OF_STEP))

    return rule()(played)


class Terms(RuleBasedStateMachine):
    """Hypothesis picks the steps and `luck` their details, which Hypothesis would often repeat."""

    def __init__(self, opening, root, tally, luck):
        super().__init__()
        self.opening, self.root, self.tally, self.luck = opening, root, tally, luck
        self.story, self.results, self.is_graded = [], {}, False

    def did(self, what, *details):
        self.tally[what] += 1
        self.story.append(" ".join(map(str, [what, *details])))

    def play(self, method):
        self.tally[f"step: {method.__name__}"] += 1
        method(self)

    @initialize()
    def begin(self):
        self.term = self.opening().copy_to(self.root)
        self.term.lms, self.model = self.luck.choice(LMSS), self.term.model
        self.did("terms", self.term.lms)
        self.term.model.deadlines.closes = self.luck.choice([None, 4])
        self.term.write_settings()
        if self.luck.random() < 0.25:
            self.make_edits()
            self.release()
        for student in self.term.students:
            self.hand_in(student, "new")
        if self.luck.random() < 0.7:
            self.collect()
            self.mark_everything()

    def teardown(self):
        self.failed = isinstance(sys.exception(), Exception)
        shutil.rmtree(self.root, ignore_errors=True)

    @step
    def edit(self):
        self.make_edits()
        if self.luck.random() < 0.6:
            self.grade()

    @step
    def edit_and_release(self):
        self.make_edits()
        self.release()

    @step
    def students_hand_in(self):
        for _ in range(self.luck.randint(1, 3)):
            self.hand_in(self.luck.choice([*self.term.students]), self.luck.choice(WORK))
        if self.luck.random() < 0.7:
            self.collect()

    @step
    def import_and_grade(self):
        if self.term.downloads and self.luck.random() < 0.4:
            self.bring_in("import an old download", self.luck.choice(self.term.downloads))
            self.grade()
        elif self.luck.random() < 0.3:
            student = self.luck.choice([*self.term.students])
            wrong = replace(self.work(student, "another week's"), when=self.term.now)
            self.did("import refused")
            self.term.import_((self.term.now, [(student, wrong)]), expect=[2])
        else:
            self.collect()

    @step
    def hand_mark(self):
        if not self.term.markable():
            self.collect()
        if self.term.markable() and self.luck.random() < 0.6:
            self.mark(*self.luck.choice(self.term.markable()))
        else:
            self.mark_everything()
        # Before fitmark has had a look at what was typed into the formgrader.
        if self.luck.random() < 0.3:
            self.make_edits()
            self.grade()

    @step
    def undo(self):
        if marks := [each for each in self.model.marks if each.action and not each.undone]:
            mark = self.luck.choice(marks)
            self.did("undo", mark.comment)
            self.term.undo(mark)
        else:
            self.mark_everything()

    @step
    def hand_back(self):
        term = self.term
        if not self.model.received or (not self.results and self.luck.random() < 0.8):
            self.collect()
            self.mark_everything()
            self.marks_are_deserved()
        for student, result in self.results.items():
            known = not self.model.has_unknown_time(student)
            if result["status"] == "review" and known and self.luck.random() < 0.5:
                self.did("clear a review", student)
                term.run("results", term.name, "--reviewed", student, expect=(0, 1))
                term.cleared |= self.reasons(student)
                self.marks_are_deserved()
        self.export()

    def release(self):
        self.did("release refused" if self.term.strays else "release")
        self.term.release()
        assert not secrets_in(file.decode() for file in self.term.handouts[-1].values())

    def make_edits(self):
        for what in self.luck.sample(EDITS, self.luck.randint(1, 3)):
            self.did(f"edit: {what}", self.make_edit(what))
        self.is_graded = False

    def make_edit(self, what):
        term, source, times = self.term, self.model.source, self.model.deadlines
        question = self.luck.choice(source.asked)
        match what:
            case "rows":
                return term.delete_a_row()
            case "pool":
                term.new_pool = True
                return term.write_pool(self.luck.randint(8, 14))
            case "rename":
                term.rename(self.luck.choice([each for each in NAMES if each != term.name]))
                return term.name
            case "stray":
                term.leave(stray := self.luck.choice([*STRAYS]))
                return stray
            case "notebook's name":
                return term.rename_notebook("quiz" if source.notebook != "quiz" else "hw [1]")
            case "swap ids":
                source.ids |= {"why": source.ids["how"], "how": source.ids["why"]}
            case "order":
                source.order = source.order[2:] + source.order[:2]
            case "term":
                term.term += 1
            case "due":
                times.due = self.luck.randint(1, times.closes or 6)
            case "closes":
                times.closes = self.luck.choice([None, times.due, times.due + 2])
            case "extension":
                times.extensions = {
                    self.luck.choice([*term.students]): self.luck.choice([1, 6, 30_000])
                }
            case "key":
                source.column = "y" if source.column == "x" else "x"
            case "points":
                source.points[question] = self.luck.choice(
                    [0, 1, 2, 4] if question != "centre" else [2, 3]
                )
            case "wording":
                source.wording[question] = (source.wording[question] + 1) % 3
            case "id":
                now = source.ids[question]
                source.ids[question] = now[2:] if now.startswith("q_") else f"q_{now}"
            case "remove" if question != "centre":
                source.removed.add(question)
                self.model.has_removed_a_question = True
            case "put back":
                source.removed.clear()
        if what in ("term", "due", "closes", "extension"):
            term.write_settings()
            return repr(times)
        term.write_source()
        return repr(source)

    def work(self, student, kind):
        term = self.term
        if kind == "again" and student in term.last:
            return replace(
                term.last[student], file=term.last[student].file + "\n" * self.luck.randint(0, 1)
            )
        choices = {
            each: self.luck.choice(
                [(c, typed) for c in columns for typed in (False, True)] + [None]
            )
            for each, columns in zip(KEYED, ["xxy", "zzy"], strict=True)
        }
        choices["centre"] = choices["centre"] or ("x", True)
        choices["why"] = self.luck.choice(
            ["It pulls the sum.", "Every row counts.", "No idea.", None]
        )
        choices["how"] = self.luck.choice(["Draw more samples.", "No idea.", None])
        handout = term.other_week if kind == "another week's" else self.luck.choice(term.handouts)
        typed_id = next(s for s in term.students if (s == student) != (kind == "a friend's"))
        stripped = self.luck.random() < 0.3
        attempt = term.notebook(
            student, handout, {q: choices[q] for q in QUESTIONS}, typed_id, stripped
        )
        self.tally["work with metadata stripped"] += stripped
        self.tally["work on an earlier release"] += handout in term.handouts[:-1]
        if kind == "unreadable":
            attempt = replace(attempt, file=self.luck.choice(["", "%PDF-1.4 my homework"]))
        return replace(attempt, readable=kind not in ("unreadable", "another week's"))

    def hand_in(self, student, kind):
        term, attempt = self.term, self.work(student, kind)
        by_folder = self.luck.random() < 0.35
        term.hand_in(student, attempt, self.luck.choice([0, 0, 1, 2]), by_folder)
        cost = self.model.deadlines.cost(student, term.now)
        self.tally["work that is late" if cost < 1 else "work after closing"] += cost > 0
        self.did(f"hand in: {kind}", student, term.now, attempt.answers, "folder" * by_folder)
        self.is_graded = False

    def collect(self):
        if self.term.uploads:
            self.bring_in("import", self.term.download())
        self.grade()

    def bring_in(self, what, download):
        self.did(what, download[0])
        if self.term.import_(download, expect=(0, 1, 2)).exit_code == 2:
            sent = [attempt for _, attempt in download[1]]
            assert sum("week2" in each.file for each in sent) > sum(each.readable for each in sent)
            self.term.import_(download, "--any-names")
        self.is_graded = False

    def grade(self):
        if self.model.received and self.luck.random() < 0.06:
            self.did("grade while the runner is down")
            self.term.grade_while_the_runner_is_down()
        elif self.model.received:
            options = ["--force"] * (self.luck.random() < 0.05)
            self.did("grade", *options)
            self.term.grade(*options)
        self.is_graded = True

    def mark(self, student, question):
        at_the_desk = self.luck.random() < 0.5
        self.term.mark(student, question, self.luck.choice([0.5, 1]), at_the_desk)
        self.did("mark at the desk" if at_the_desk else "mark in nbgrader", self.model.marks[-1])

    def mark_everything(self):
        for student, question in self.term.markable():
            answer = self.term.on_screen[student][0].answers[question]
            if question not in KEYED and not self.model.mark_for(student, question, answer):
                self.mark(student, question)

    def export(self):
        term, is_open = self.term, self.model.deadlines.is_open(datetime.now())
        solutions = self.luck.random() < 0.4
        if solutions:
            refused = is_open or not self.results
            self.did("solutions refused" if refused else "feedback with solutions")
            term.run("feedback", term.name, "--solutions", expect=[int(refused)])
        term.write_roster()
        words = [
            "export",
            term.name,
            "--to",
            term.lms,
            "--out",
            "marks.csv",
            "--roster",
            "roster.csv",
        ]
        words += ["--feedback", "pages.zip", "--column", "Homework 1"]
        (term.root / "marks.csv").unlink(missing_ok=True)
        self.did("export" if self.results else "export refused")
        term.run(*words, expect=(0, 1))
        if not self.results:
            assert not (term.root / "marks.csv").exists()
            return
        marks, pages = term.exported()
        final = {
            s: self.model.deserved(s).total for s, each in self.results.items() if each["final"]
        }
        out_of_20 = {
            student: 20 * total / self.model.source.most for student, total in final.items()
        }
        assert marks == pytest.approx(out_of_20, abs=0.006)
        self.tally["marks exported"] += len(marks)
        for page in pages.values():
            if shown := re.search(r'<p class="mark"><b>(.*?)</b>', page):
                (student,) = [
                    s for s, person in term.students.items() if s in page or person.name in page
                ]
                assert float(shown[1]) == pytest.approx(final[student], abs=0.006)
        assert not (is_open and secrets_in(pages.values()))

    def reasons(self, student):
        found = self.model.deserved(student)
        return {(student, reason) for reason in found.must_wait} if found else set()

    @invariant()
    def marks_are_deserved(self):
        """Marks that fitmark itself calls out of date are waiting for `grade`."""
        self.tally["checks"] += 1
        done = self.term.run("results", self.term.name, "--json", expect=(0, 1))
        self.results = {}
        if "out of date" in done.stderr:
            assert not self.is_graded, done.stderr
            return
        found = {each["student"]: each for each in json.loads(done.stdout)}
        self.results = {student: found[student] for student in self.model.received}
        for student, result in self.results.items():
            self.check(student, result, self.model.deserved(student))

    def check(self, student, result, deserved):
        why = f"{student} deserves {deserved}\nand has {brief(result)}"
        self.tally["results: " + ("final" if result["final"] else result["status"])] += 1
        if deserved is None or self.term.runner_was_down:
            assert (result["status"], result["score"]) == ("failed", None), why
            return
        assert result["status"] in ("graded", "review"), why
        if self.model.has_unknown_time(student) and not result["final"]:
            return
        ids = self.model.source.ids
        questions = {each["id"]: each for each in result["questions"]}
        assert [*questions] == [ids[each] for each in deserved.scores], why
        for question, score in deserved.scores.items():
            found, mark = questions[ids[question]], deserved.marks.get(question)
            if mark and found["score"] is None and self.model.may_ask_again(mark, deserved.attempt):
                self.tally["hand marks asked for again"] += 1
            elif mark:
                self.tally["hand marks found"] += 1
                assert (found["score"], found["comment"]) == (mark.points, mark.comment), why
            elif found["score"] is not None:
                assert found["score"] == score, why
            elif question in KEYED and deserved.attempt.answers.get(question):
                # Only because a person overruled another answer of theirs.
                assert any(
                    (m.student, m.question) == (student, question) for m in self.model.marks
                ), why
        if result["final"]:
            assert result["score"] == pytest.approx(deserved.total), why
            assert self.reasons(student) <= self.term.cleared, why
        if result["status"] == "review":
            assert deserved.must_wait or deserved.may_wait, why


def brief(result):
    marks = [(each["id"], each["score"], each["comment"]) for each in result["questions"]]
    return result["status"], result["score"], result["penalty"], marks, result["notes"]


@pytest.fixture
def warm(runner, monkeypatch):
    """Commands share a runner, compiled SQL, and the reading of a notebook that has not changed."""
    read_forms, forms = assignment.read_forms, {}

    def read_once(course, path):
        if (key := (path.name, path.read_bytes())) not in forms:
            forms[key] = pickle.dumps(read_forms(course, path))
        return pickle.loads(forms[key])

    monkeypatch.setattr(Runner, "__enter__", lambda _: runner)
    monkeypatch.setattr(assignment, "read_forms", read_once)
    monkeypatch.setattr(nbgrader.api, "create_engine", cache(nbgrader.api.create_engine))


@pytest.mark.timeout(600 + 30 * int(TERMS))
@pytest.mark.usefixtures("warm")
def test_random_terms(tmp_path):
    opening, tally, played = cache(lambda: Term.begin(tmp_path / "opening")), Counter(), []

    @seed(int(SEED or 1))
    def machine():
        # Hypothesis plays a term that failed once more.
        number = played[0].number + (not played[0].failed) if played else 0
        root = tmp_path / "it's [a] course? 100%41 é#*"
        played[:] = [Terms(opening, root, tally, random.Random(f"{SEED}:{number}"))]
        played[0].number = number
        return played[0]

    how = settings(
        max_examples=int(TERMS),
        stateful_step_count=STEPS,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    try:
        run_state_machine_as_test(machine, settings=how)
    except BaseException:
        print("The last term:", *played[0].story, sep="\n")
        raise
    finally:
        print(*(f"{count:7} {what}" for what, count in sorted(tally.items())), sep="\n")
    assert tally["results: final"] and tally["hand marks found"] and tally["marks exported"]

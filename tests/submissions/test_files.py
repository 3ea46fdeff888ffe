"""Finding the notebook among what was handed in."""

import json
import os
import random
import subprocess
import sys

import pytest

from fitmark.submissions import fingerprint, read_submission
from tests.submissions.course import (
    FULL_MARKS,
    RELEASE,
    as_bytes,
    completed,
    hand_in,
    marks,
    needs_review,
    notebook_of,
    said,
    zipped,
)
from tests.submissions.mangle import as_version_3, mangle, new_cell

DONE = completed()
BYTES = as_bytes(DONE)
PART_DONE = completed(last_answer=None)
DIFFERENT = completed(last_answer="gap = 1", advice=None)
CHECKPOINT = ".ipynb_checkpoints/hw-checkpoint.ipynb"


def conflicted(ours, theirs):
    lines = []
    for a, b in zip(as_bytes(ours).split(b"\n"), as_bytes(theirs).split(b"\n"), strict=True):
        lines += [a] if a == b else [b"<<<<<<< HEAD", a, b"=======", b, b">>>>>>> origin/main"]
    return b"\n".join(lines)


SILENT = {
    "byte order mark": b"\xef\xbb\xbf" + BYTES,
    "UTF-16": BYTES.decode().encode("utf-16"),
    "format 3": as_version_3(DONE),
    **{f"format 4.{minor}": DONE | {"nbformat_minor": minor} for minor in range(6)},
    "no metadata": {"cells": DONE["cells"]},
    "odd kernelspec": DONE | {"metadata": {"kernelspec": {"name": "ir", "language": 7}}},
    "NaN in metadata": DONE | {"metadata": {"x": float("nan")}},
}
FOUND = {
    **{
        name: {name: DONE} for name in ["hw (1).ipynb", "hw.ipynb.json", "hw.txt", "HW.IPYNB", "hw"]
    },
    "subfolder": {"my work/final/hw.ipynb": DONE},
    "zip": {"work.ZIP": zipped({"hw/hw.ipynb": DONE, "__MACOSX/hw/._hw.ipynb": b"\0\5"})},
    "Windows zip": {"work.zip": zipped({"hw\\hw.ipynb": DONE})},
    "nested zip": {"a.zip": zipped({"b.zip": zipped({"hw.ipynb": DONE})})},
    "zip named as a notebook": {"hw.ipynb": zipped({"hw.ipynb": DONE})},
    "beside the original": {"hw.ipynb": RELEASE, "mine.ipynb": DONE},
    "beside an earlier copy": {"hw.ipynb": PART_DONE, "hw-Copy1.ipynb": DONE},
    "conflict outside the cells": {"hw.ipynb": conflicted(DONE, DONE | {"nbformat_minor": 4})},
}
DOUBTFUL = {
    "two with work": ({"hw.ipynb": DIFFERENT, "hw (1).ipynb": DONE}, "different work"),
    "only the checkpoint has work": ({"hw.ipynb": RELEASE, CHECKPOINT: DONE}, "autosaved"),
    "empty, with a checkpoint": ({"hw.ipynb": b"", CHECKPOINT: DONE}, "is empty"),
    "beside a damaged one": ({"hw.ipynb": DONE, "final.ipynb": BYTES[:900]}, "cut short"),
    "conflict in an answer": ({"hw.ipynb": conflicted(DIFFERENT, DONE)}, "Git conflict"),
}
FAILED = {
    "nothing": ({"timestamp.txt": b"2026"}, "no files"),
    "empty": ({"hw.ipynb": b""}, "is empty"),
    "truncated": ({"hw.ipynb": BYTES[:2000]}, "cut short"),
    "broken by hand": ({"hw.ipynb": BYTES.replace(b"},", b"}", 1)}, "damaged at line"),
    "truncated, beside the original": ({"hw.ipynb": RELEASE, "b.ipynb": BYTES[:-9]}, "cut short"),
    "PDF": ({"hw.pdf": b"%PDF-1.4"}, "only “hw.pdf”"),
    "HTML and script": ({"hw.html": b"<html>", "hw.py": b"fit = 6"}, "“hw.html” and “hw.py”"),
    "renamed PDF": ({"hw.ipynb": b"%PDF-1.4\n\xe2\xe3"}, "is a PDF"),
    "saved web page": ({"hw.ipynb": b"\n<!DOCTYPE html>"}, "web page"),
    "renamed script": ({"hw.ipynb": b"fit = 6"}, "not a notebook"),
    "other JSON": ({"hw.ipynb": b'{"cells": 3}'}, "no list of cells"),
    "other encoding": ({"hw.ipynb": BYTES.replace(b"Sums", b"S\xe9ms")}, "UTF-8"),
    "damaged zip": ({"hw.zip": zipped({"hw.ipynb": DONE})[:-30]}, "damaged"),
    "other archive": ({"hw.rar": b"Rar!"}, "other than a zip"),
}


@pytest.mark.parametrize("case", SILENT)
def test_formats_are_read_without_remark(tmp_path, case):
    submission = hand_in(tmp_path, {"hw.ipynb": SILENT[case]})
    assert (marks(submission), submission.notes) == (FULL_MARKS, ())


@pytest.mark.parametrize("case", FOUND)
def test_the_notebook_is_found_and_a_note_says_where(tmp_path, case):
    submission = hand_in(tmp_path, FOUND[case])
    assert marks(submission) == FULL_MARKS
    assert [note.review for note in submission.notes] == [False]
    assert submission.files == {}


@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_doubtful_choice_asks_for_review(tmp_path, case):
    files, words = DOUBTFUL[case]
    submission = hand_in(tmp_path, files)
    assert marks(submission) == FULL_MARKS
    assert any(note.review and words in note.text for note in submission.notes)


@pytest.mark.parametrize("case", FAILED)
def test_nothing_to_mark_fails_with_the_cause(tmp_path, case):
    files, words = FAILED[case]
    assert words in hand_in(tmp_path, files).failure


def test_a_missing_folder_fails(tmp_path):
    assert "could not be read" in read_submission(tmp_path / "none", {"hw": RELEASE}).failure


def test_a_blank_notebook_needs_review_only_if_the_work_may_be_elsewhere(tmp_path):
    blank = hand_in(tmp_path, RELEASE)
    assert (marks(blank), needs_review(blank)) == (set(), False)
    assert "no work" in said(blank)
    assert needs_review(hand_in(tmp_path, {"answers.pdf": b"%PDF"}))


def test_the_usual_clutter_is_not_remarked_on(tmp_path):
    clutter = [".DS_Store", "timestamp.txt", "submission_secret.txt", "__pycache__/a.pyc", ".git/a"]
    files = {"hw.ipynb": DONE, CHECKPOINT: DIFFERENT} | dict.fromkeys(clutter, b"x")
    submission = hand_in(tmp_path, files)
    assert (marks(submission), submission.notes, submission.files) == (FULL_MARKS, (), {})


def test_side_files_are_relative_to_the_notebook(tmp_path):
    data, tools = zipped({"own.csv": b"x"}), as_bytes(notebook_of(new_cell("tool = 1")))
    inner = {"hw/hw.ipynb": DONE, "hw/helper.py": b"near", "hw/data/a.zip": data, "b.csv": b"b"}
    files = {"work.zip": zipped(inner | {"hw/tools.ipynb": tools}), "helper.py": b"far"}
    assert hand_in(tmp_path, files).files == {
        "helper.py": b"near",
        "data/a.zip": data,
        "b.csv": b"b",
        "tools.ipynb": tools,
    }


def test_reading_changes_nothing(tmp_path):
    def state():
        return {path: path.stat().st_mtime_ns for path in [tmp_path, *tmp_path.rglob("*")]}

    (tmp_path / "work.zip").write_bytes(zipped({"a/hw.ipynb": DONE}))
    before = state()
    assert marks(read_submission(tmp_path, {"hw": RELEASE})) == FULL_MARKS
    assert state() == before


def test_the_fingerprint_follows_content_and_names_only(tmp_path):
    hand_in(tmp_path / "a", {"hw.ipynb": DONE, "helper.py": b"1"})
    hand_in(tmp_path / "b", {"helper.py": b"1", "hw.ipynb": DONE, "timestamp.txt": b"", ".x": b""})
    folder = tmp_path / "b"
    os.utime(folder / "hw.ipynb", (0, 0))
    seen = [fingerprint(folder)]
    assert seen == [fingerprint(tmp_path / "a")]

    (folder / "helper.py").write_bytes(b"2")
    seen.append(fingerprint(folder))
    (folder / "helper.py").rename(folder / "other.py")
    seen += [fingerprint(folder), fingerprint(tmp_path / "none")]
    assert len(set(seen)) == 4


def test_the_result_does_not_depend_on_the_process(tmp_path):
    for seed in range(40):
        hand_in(tmp_path / str(seed), mangle(DONE, random.Random(seed), 8)[0])
    script = (
        "import json, pathlib, sys; from fitmark.submissions import read_submission as read\n"
        "released = {'hw': json.load(sys.stdin)}\n"
        "print(ascii([read(p, released) for p in sorted(pathlib.Path(sys.argv[1]).iterdir())]))\n"
        "assert not {'nbgrader', 'nbformat'} & set(sys.modules)"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script, tmp_path],
            input=json.dumps(RELEASE).encode(),
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    )
    assert first == second

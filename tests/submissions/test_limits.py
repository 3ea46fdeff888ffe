"""Large, hostile and random input is read or refused, in bounded memory."""

import copy
import io
import os
import random
import stat
import tracemalloc
import zipfile

import nbformat
import pytest

from fitmark.submissions import FileLimits, Refused, fingerprint, read_submission, zip_members
from fitmark.submissions.limits import CELLS, FILE_LIMITS, MB
from tests.submissions.course import (
    FULL_MARKS,
    RELEASE,
    as_bytes,
    completed,
    hand_in,
    index_of,
    marks,
    needs_review,
    said,
    zipped,
)
from tests.submissions.mangle import new_cell

DONE = completed()
BYTES = as_bytes(DONE)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and FIFOs")


def read_with_peak(folder):
    tracemalloc.start()
    try:
        return read_submission(folder, {"hw": RELEASE}), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def with_output(lines):
    return BYTES.replace(b'"outputs": []', b'"outputs": [{"text": [%s""]}]' % lines, 1)


def test_200_mb_of_saved_output_is_graded(tmp_path):
    (tmp_path / "hw.ipynb").write_bytes(with_output(b'"1, 2, 3, 4, 5, 6\\n",' * 10 * MB))
    submission, peak = read_with_peak(tmp_path)
    (tmp_path / "hw.ipynb").unlink()
    assert (marks(submission), submission.notes) == (FULL_MARKS, ())
    assert peak < 250 * MB


def test_long_output_cut_in_the_middle_of_an_emoji_is_graded(tmp_path):
    lines = b'"1",' * 2 * MB + rb'"\ud83d", "\ude00", "\ud83d\ude00", "\\ud83d",'
    submission = hand_in(tmp_path, {"hw.ipynb": b"\xef\xbb\xbf" + with_output(lines)})
    assert marks(submission) == FULL_MARKS


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: b'{"cells": [%s{}]}' % (b"{}," * CELLS), "2,000 cells"),
        (lambda: b'{"cells": [%s{}]}' % (b"{}," * 5 * MB), "2,000 cells"),
        (lambda: b'{"cells": [{"metadata": [%s1]}]}' % (b"[]," * 3 * MB), "1,000,000 values"),
        (lambda: b'{"cells": ' + b"[" * 50_000, "nested too deeply"),
        (lambda: b'{"metadata": ' + b"[" * 5 * MB, "nested too deeply"),
        (lambda: as_bytes(completed(last_answer="x=1\n" * 300_000)), "characters of code"),
    ],
)
def test_a_notebook_past_a_limit_is_refused(tmp_path, make, words):
    (tmp_path / "hw.ipynb").write_bytes(make())
    submission, peak = read_with_peak(tmp_path)
    assert words in submission.failure
    assert peak < 40 * MB


@pytest.mark.parametrize(
    "code", ["(" * 5000, "-" * 40_000 + "1", "a" + ".a" * 20_000, "x" * 900_000]
)
def test_code_that_breaks_the_parser_costs_only_its_cell(tmp_path, code):
    submission = hand_in(tmp_path, completed(last_answer=f"gap = None\n{code}"))
    assert submission.notebooks["hw"][index_of("last-answer")].source.endswith(code)
    assert submission.notes == ()


def test_as_many_cells_as_allowed_are_aligned(tmp_path):
    extra = [new_cell(f"x{n} = {n}") for n in range(CELLS - len(DONE["cells"]))]
    assert marks(hand_in(tmp_path, DONE | {"cells": DONE["cells"] + extra})) == FULL_MARKS


def test_a_huge_file_is_never_read(tmp_path):
    with (tmp_path / "data.csv").open("wb") as file:
        file.truncate(50 * 1024 * MB)
    submission = hand_in(tmp_path, DONE)
    assert (marks(submission), needs_review(submission)) == (FULL_MARKS, True)
    assert len(fingerprint(tmp_path)) == 64

    (tmp_path / "data.csv").replace(tmp_path / "hw.ipynb")
    assert "larger than 512 MB" in read_submission(tmp_path, {"hw": RELEASE}).failure


def test_too_many_files_folders_or_notebooks_are_refused(tmp_path):
    many = {f"{n}.txt": b"" for n in range(FILE_LIMITS.files + 1)}
    assert "2,000 files" in hand_in(tmp_path / "a", many).failure
    assert "2,000 files" in hand_in(tmp_path / "b", {"a.zip": zipped(many)}).failure
    assert "20 deep" in hand_in(tmp_path / "c", {"d/" * 30 + "hw.ipynb": DONE}).failure
    assert (
        "30 notebooks" in hand_in(tmp_path / "d", {f"{n}.ipynb": DONE for n in range(40)}).failure
    )


def test_zips_within_zips_stop(tmp_path):
    packed = zipped({"hw.ipynb": DONE})
    for _ in range(5):
        packed = zipped({"a.zip": packed})
    assert "inside 3 other zips" in hand_in(tmp_path, {"a.zip": packed}).failure


def claiming(size, count, content=b"0"):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(count):
            archive.writestr(f"{number}.ipynb", content)
            archive.filelist[-1].file_size = size
    return packed.getvalue()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: claiming(400 * MB, 3), "unpacks to more than"),
        (lambda: claiming(900 * MB, 1), "larger than"),
        (lambda: claiming(10, 1, b"0" * 60 * MB), "damaged"),
        (lambda: zipped({"hw.ipynb": DONE}, zipfile.ZIP_BZIP2), "unusual way"),
        (lambda: zipped({f"{n}{'x' * 60_000}": b"" for n in range(150)}), "too many files"),
    ],
)
def test_a_zip_bomb_is_refused(tmp_path, make, words):
    (tmp_path / "a.zip").write_bytes(make())
    submission, peak = read_with_peak(tmp_path)
    assert words in submission.failure
    assert peak < 30 * MB


def test_zip_paths_stay_inside_and_fit_on_a_disk(tmp_path):
    names = ["../../a.py", "/etc/b.py", "C:\\c.py", "d", "d/e.py", "f" * 300, "g\n.py"]
    packed = zipped({"hw.ipynb": DONE} | dict.fromkeys(names, b"x"))
    files = hand_in(tmp_path, {"a.zip": packed}).files
    assert sorted(files) == ["C_/c.py", "a.py", "d", "etc/b.py", "g\ufffd.py"]


def test_a_link_or_locked_file_in_a_zip_is_not_read():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("link", "/etc/passwd")
        archive.writestr("locked", "x")
        archive.filelist[0].external_attr = (stat.S_IFLNK | 0o777) << 16
        archive.filelist[1].flag_bits |= 1
    for member, words in zip(zip_members(packed, "a.zip"), ["link", "password"], strict=True):
        with pytest.raises(Refused, match=words):
            member.read()
    with pytest.raises(Refused, match="more than 1 files"):
        zip_members(packed, "a.zip", FileLimits(files=1))


@posix_only
def test_links_and_fifos_are_not_followed(tmp_path):
    outside, folder = tmp_path / "source", tmp_path / "submitted"
    hand_in(outside, DONE)
    folder.mkdir()
    (folder / "hw.ipynb").symlink_to(outside / "hw.ipynb")
    (folder / "all").symlink_to(outside)
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.ipynb")
    failure = read_submission(folder, {"hw": RELEASE}).failure
    assert "is a link" in failure
    assert "not an ordinary file" in failure

    before = fingerprint(folder)
    hand_in(outside, RELEASE)
    assert fingerprint(folder) == before
    assert hand_in(folder, {"mine.ipynb": DONE}).files == {}

    (tmp_path / "linked").symlink_to(outside)
    assert "is a link" in read_submission(tmp_path / "linked", {"hw": RELEASE}).failure


def assert_read_or_refused(submission):
    said(submission).encode()
    cells = []
    for number, cell in enumerate(submission.notebooks.get("hw", [])):
        extra = {"attachments": cell.attachments} if cell.attachments else {}
        cells.append(new_cell(cell.source, cell.cell_type) | {"id": f"c{number}"} | extra)
    assert cells or submission.failure
    nbformat.validate(RELEASE | {"cells": cells})


@pytest.mark.parametrize("name", ["hw.ipynb", "hw.zip"])
def test_random_damage_to_the_bytes(tmp_path, name):
    whole = (
        BYTES if name == "hw.ipynb" else zipped({"a/hw.ipynb": DONE, "b.zip": zipped({"c": b""})})
    )
    for seed in range(600):
        rng, data = random.Random(seed), bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            at = rng.choice([rng.randrange(len(data)), len(data) - rng.randint(1, 200)])
            junk = rng.choice([rng.randbytes(1), b"\xff\xff\xff\xff", b"", b"x", b"\n<<<<<<<"])
            data[at : at + rng.choice([len(junk), 3])] = junk
        assert_read_or_refused(hand_in(tmp_path, {name: bytes(data)}))


def test_random_values_anywhere_in_the_json(tmp_path):
    junk = [None, True, -1, 10**400, 1e308, "", "\ud800\0", "code", "heading", [], [[1]], {}]
    junk += [{"a": {"image/png": 1}}, ["x", None], "setup", "odds", "%time", "attachment:a"]
    keys = ["attachments", "level", "input", "worksheets", "task", "points"]
    for seed in range(600):
        rng, notebook = random.Random(seed), copy.deepcopy(DONE)
        for node in rng.choices([notebook, *notebook["cells"] * 4], k=rng.randint(1, 25)):
            while isinstance(node, dict):
                key = rng.choice([*node, rng.choice(keys)])
                if isinstance(node.get(key), dict) and rng.random() < 0.9:
                    node = node[key]
                else:
                    node[key] = copy.deepcopy(rng.choice(junk))
                    break
        assert_read_or_refused(hand_in(tmp_path, {"hw.ipynb": notebook}))

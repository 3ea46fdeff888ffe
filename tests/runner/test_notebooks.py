"""Ordinary notebooks behave as in Jupyter."""

import base64
import io

import nbformat
import pytest
from PIL import Image

from fitmark.answers import restore
from fitmark.runner.job import Step

from .helpers import printed, run, take


def test_outputs_are_valid_and_in_order(runner):
    source = """
import pandas as pd, warnings
from IPython.display import JSON, Markdown
print("before")
display(Markdown("*hi*"), JSON({"a": [1]}))
warnings.warn("careful")
pd.DataFrame({"a": [1]})"""
    outputs = run(runner, source).steps[0].outputs
    nbformat.v4.new_code_cell(outputs=nbformat.from_dict(outputs))  # Validates.
    before, markdown, json, warning, table = outputs
    assert before["text"] == "before\n"
    assert markdown["data"]["text/markdown"] == "*hi*"
    assert json["data"]["application/json"] == {"a": [1]}
    assert warning["name"] == "stderr" and "careful" in warning["text"]
    assert table["output_type"] == "execute_result" and "<table" in table["data"]["text/html"]


@pytest.mark.parametrize(
    "set_up",
    [
        "",
        "%matplotlib inline",
        "%matplotlib notebook",
        "%matplotlib widget",
        "import matplotlib; matplotlib.use('TkAgg')",
        "%config InlineBackend.figure_format = 'retina'",
        "import seaborn as sns; sns.set_theme(); sns.histplot([1, 2, 2])",
    ],
)
def test_plots_are_inline(runner, set_up):
    result = run(runner, f"{set_up}\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);", "1")
    (plot,) = result.steps[0].outputs
    assert base64.b64decode(plot["data"]["image/png"]).startswith(b"\x89PNG")
    assert len(result.steps[1].outputs) == 1


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("!ls data | head -1", "loans.csv\n"),
        ("name = 'data'\nfound = !ls {name}\nprint(found)", "['loans.csv']\n"),
        ("import os; os.system('echo out');", "out\n"),
        ("import subprocess, sys; subprocess.run([sys.executable, '-c', 'print(3)']);", "3\n"),
        ("%%bash\necho $((1 + 2))", "3\n"),
        ("%%capture kept\nprint('hidden')", ""),
        ("%%time\nx = 1", "CPU times"),
        ("%load_ext autoreload\n%autoreload 2\nprint('on')", "on\n"),
        ("\n  print(1)\n  print(2)", "1\n2\n"),
        (">>> print(1)\n>>> print(2)", "1\n2\n"),
        ("if 1:\r\n    !echo 1\r\n", "1\n"),
        ("ls data", "loans.csv"),
        ("pip install nothing-real", "Nothing is installed"),
        ("import sys; sys.stdout = sys.__stdout__; print('back')", "back\n"),
        ("len?", "number of items"),
        ("import asyncio\nawait asyncio.sleep(0)\nprint('awaited')", "awaited\n"),
        ("import os; print(os.environ['NBGRADER_EXECUTION'])", "autograde\n"),
        ("print('é中\\ud800')", "é中?\n"),
        ("breakpoint(); print('on')", "on\n"),
        ("import shutil; shutil.copy2('data/loans.csv', 'b'); print(len(open('b').read()))", "31"),
        (
            "import pathlib; p = pathlib.Path('new'); p.touch(); p.touch(); print(p.exists())",
            "True",
        ),
        ("import tempfile; print(tempfile.TemporaryFile().write(b'abc'))", "3\n"),
        ("import sqlite3; sqlite3.connect('db').execute('create table t (a)'); print('on')", "on"),
        ("import pandas; print(pandas.Timestamp('2020', tz='Europe/London').year)", "2020"),
        (
            "import multiprocessing as mp\ndef f(x): return x * x\n"
            "with mp.Pool() as pool: print(pool.map(f, [1, 2, 3]))",
            "[1, 4, 9]\n",
        ),
        (
            "import multiprocessing as mp\nv = mp.Value('i', 0)\n"
            "def f(): v.value = 7; print('child')\n"
            "p = mp.Process(target=f); p.start(); p.join(); assert v.value == 7",
            "child\n",
        ),
        (
            "import concurrent.futures as cf\n"
            "for kind in cf.ProcessPoolExecutor, cf.ThreadPoolExecutor:\n"
            "    with kind() as pool: print(*pool.map(abs, [-1, -2]))",
            "1 2\n1 2\n",
        ),
        (
            "from sklearn.ensemble import RandomForestClassifier as Forest\n"
            "from sklearn.cluster import KMeans\n"
            "from sklearn.model_selection import cross_val_score\n"
            "x, y = [[0], [1]] * 6, [0, 1] * 6\nKMeans(2).fit(x)\n"
            "print(cross_val_score(Forest(5, n_jobs=-1), x, y, cv=2, n_jobs=2))",
            "[1. 1.]\n",
        ),
    ],
)
def test_everyday_code(runner, source, expected):
    (step,) = run(runner, source).steps
    assert step.failure is None
    assert printed(step, "stderr") == ""
    assert expected in printed(step) if expected else not step.outputs


@pytest.mark.parametrize(
    "drawing",
    [
        "plt.plot([1, 2e7], label='a'); plt.legend(loc=(1.1, 0)); plt.title('t'); plt.ylabel('y')",
        "plt.imshow([[1, 2]]); plt.colorbar(); plt.suptitle('s'); plt.text(3, 0, 'far')",
        "plt.subplots(1, 2)[1][0].bar(['long label'], [1]); plt.tight_layout()",
    ],
)
def test_a_plot_is_the_picture_that_jupyter_would_show(runner, drawing):
    saving = """
import base64, io
plt.savefig(saved := io.BytesIO(), bbox_inches="tight"); plt.close()
print(base64.b64encode(saved.getvalue()).decode(), end="")"""
    steps = run(runner, "import matplotlib.pyplot as plt", drawing, drawing + saving).steps
    shown, saved = steps[1].outputs[-1]["data"]["image/png"], printed(steps[2])
    assert Image.open(io.BytesIO(base64.b64decode(shown))).convert() == (
        Image.open(io.BytesIO(base64.b64decode(saved))).convert()
    )


def test_displays_can_be_updated_and_cleared(runner):
    source = """
from IPython.display import clear_output
print("old"); clear_output(wait=True)
handle = display("first", display_id=True); handle.update("second")"""
    (output,) = run(runner, source).steps[0].outputs
    assert output["data"] == {"text/plain": "'second'"}


def test_nothing_of_the_rehearsal_is_left(runner):
    result = run(runner, "print(len(In), len(Out))", take("np", "fit", "table"))
    assert printed(result.steps[0]) == "2 0\n"
    assert result.steps[1].answers == {}


def test_answers_are_taken_at_their_step(runner):
    fit = "import statsmodels.api as sm\nfit = sm.OLS([1, 2, 4], [[1, 0], [1, 1], [1, 2]]).fit()"
    result = run(runner, Step("x = 1", ("x", "y")), Step("x = None", ("x",)), Step(fit, ("fit",)))
    assert [step.answers for step in result.steps[:2]] == [{"x": 1}, {"x": None}]
    assert restore(result.steps[2].answers["fit"]).coefficients.ravel() == pytest.approx(
        [5 / 6, 1.5]
    )


def test_the_jobs_own_copy_of_a_module_is_imported(runner):
    steps = take("coursetools:mark"), Step("import coursetools", ("coursetools:mark",))
    for mark in 1, 2:
        result = run(runner, *steps, files={"coursetools.py": b"mark = %d" % mark})
        assert [step.answers for step in result.steps] == [{}, {"coursetools:mark": mark}]


@pytest.mark.parametrize(
    ("source", "exception", "line"),
    [
        ("\n\nx = 1\nb1", "NameError", 4),
        ("def f():\n    return 1 / 0\n%matplotlib inline\nf()", "ZeroDivisionError", 4),
        ("x = 1\ny = (", "SyntaxError", 2),
        ("if 1:\nx = 1", "IndentationError", 2),
        ("x = 1\nreturn", "SyntaxError", 2),
        ("%%capture\nassert False", "AssertionError", None),
        ("%no_such_magic", "UsageError", 1),
        ("def f(): f()\nf()", "RecursionError", 2),
        ("raise KeyboardInterrupt", "KeyboardInterrupt", 1),
        ("class E(Exception):\n    def __str__(self): 1 / 0\nraise E", "E", 3),
        ("class E(Exception):\n    def __bool__(self): return False\nraise E", "E", 3),
        ("raise ValueError('x' * 10**6)", "ValueError", 1),
        ("x = '\ud800'; y", "NameError", 1),
    ],
)
def test_failures_say_what_and_where(runner, source, exception, line):
    (step,) = run(runner, source).steps
    failure = step.failure
    assert (failure.kind, failure.exception, failure.line) == ("exception", exception, line)
    assert failure.message.startswith(exception) and len(failure.message) <= 300
    assert step.outputs[-1]["ename"] == exception


def test_a_traceback_shows_the_students_lines(runner):
    result = run(runner, "import pandas\ndef f():\n    return pandas.Series([1])['b']", "f()")
    lines = result.steps[1].outputs[0]["traceback"]
    assert lines[:2] == ["Cell In[2], line 1", "----> f()"]
    assert lines[2:4] == ["Cell In[1], line 3, in f", "----> return pandas.Series([1])['b']"]
    assert lines[4].startswith("File pandas/") and lines[5] == "KeyError: 'b'"


def test_chance_repeats_with_the_seed(runner):
    source = """
import random, numpy as np
rng = np.random.default_rng
x = [random.random(), np.random.rand(), rng().random(), rng().random(), rng(1).random(), hash("a")]
"""
    first, again, other = (
        restore(run(runner, Step(source, ("x",)), seed=seed).steps[0].answers["x"])
        for seed in (5, 5, -(2**70) + 6)
    )
    assert first == again and first[2] != first[3]
    assert [a == b for a, b in zip(first, other, strict=True)] == [False] * 4 + [True] * 2


@pytest.mark.parametrize(
    ("ending", "value"),
    [
        ("False", False),
        ("np.bool_(True)", True),
        ("np.float64(0)", 0.0),
        ("np.float32(1.5)", 1.5),
        ("np.int64(2)", 2.0),
        ("float('nan')", False),
        ("10**400", False),
        ("'1'", None),
        ("assert True", None),
        ("0;", None),
    ],
)
def test_a_plain_tests_last_value(runner, ending, value):
    result = run(runner, "import numpy as np\n1;", Step(ending, test=True), "3")
    found = [step.value for step in result.steps]
    assert found == [None, value, None] and type(found[1]) is type(value)


def test_a_plain_test_leaves_no_text_behind(runner):
    spy = "seen = []\nget_ipython().events.register('pre_run_cell', seen.append)"
    look = """
import linecache, sys
shell = get_ipython()
places = [In, Out, _i, _ii, _, [info.raw_cell for info in seen], vars(shell)]
places += [entry for name, entry in linecache.cache.items() if "input" in name]
found = str(31337 * 2) in str(places)"""
    tests = Step("62674", test=True), Step("assert 1 == 62674", test=True)
    result = run(runner, spy, *tests, Step(look, ("found",)))
    assert "62674" not in str(result.steps[2])
    assert result.steps[3].failure is None
    assert result.steps[3].answers == {"found": False}


@pytest.mark.parametrize(
    ("source", "line", "answers"),
    [
        ("p = 0.25\nprint(p\nq = 1", 2, {"p": 0.25}),
        ("%matplotlib inline\np = (1 +\n  2)\n\nprint('p is, p)", 5, {"p": 3}),
        ("p = 1\nfor x in range(3):\n    p += 1\n    q = )", 2, {"p": 1}),
        ("print(1\np = 0.25", 1, {}),
    ],
)
def test_whole_statements_above_a_syntax_error_run(runner, source, line, answers):
    cell, taken = run(runner, source, take("p", "q")).steps
    assert (cell.failure.exception, cell.failure.line) == ("SyntaxError", line)
    assert taken.answers == answers


def test_a_stray_indent_spares_the_line_above_unless_it_may_belong_to_it(runner):
    cells = "p = 1\n  print(p)", "q = 1\n  + 2", take("p", "q")
    assert run(runner, *cells).steps[-1].answers == {"p": 1}


def test_a_stray_indent_after_a_carriage_return_is_still_a_syntax_error(runner):
    assert run(runner, "p = 1\r  print(p)").steps[0].failure.exception == "IndentationError"


def test_plain_numbers_are_always_noted(runner):
    (cell,) = run(runner, "b, n, word, big, no = 0.5, 3, 'a', 10**400, float('nan')").steps
    assert cell.numbers == {"b": 0.5, "n": 3}


def test_what_cells_stored_is_taken_only_when_an_answer_is_missing(runner):
    cells = "p = 1\nq = 2\np", take("p"), "LR, _ = 3, 4\nif LR:\n    n = 5", "LR + 4", take("lr")
    stored = [step.stored for step in run(runner, *cells).steps]
    assert stored == [{}, {}, {"LR": 3, "n": 5}, {"_": 7}, {}]

"""What notebooks do for the sake of Colab or of the student's own machine."""

import pytest

from fitmark.answers import restore
from fitmark.runner.job import Step

from .helpers import FILES, kinds, printed, run


@pytest.mark.parametrize(
    "line",
    [
        "%pip install nothing-real",
        "!pip install -q nothing-real",
        "!pip3 -q install nothing-real",
        "import sys\n!{sys.executable} -m pip install nothing-real",
        "%conda install nothing-real",
        "import subprocess, sys; subprocess.run([sys.executable, '-m', 'pip', 'install', 'x'])",
        "from google.colab import drive; drive.mount('/content/drive')",
        "from google.colab import files; assert files.upload()['loans.csv'].startswith(b'fico')",
        "%cd /content/drive/MyDrive/hw",
        "%cd ..",
        "import os; os.chdir(r'C:\\Users\\me\\hw')",
        "import os; os.chdir(os.path.expanduser('~'))",
        "import os; os.chdir('/')",
    ],
)
def test_habits_cost_nothing(runner, line):
    (step,) = run(runner, Step(f"{line}\nhere = __import__('os').listdir()", ("here",))).steps
    assert step.failure is None
    assert restore(step.answers["here"]) == ["data"]
    assert printed(step, "stderr") == ""
    assert "install" not in line or printed(step).startswith("Nothing is installed")


def test_a_real_folder_can_be_entered(runner):
    result = run(runner, "%cd -q data", "!ls")
    assert (printed(result.steps[1]), result.notes) == ("loans.csv\n", [])


@pytest.mark.parametrize(
    "reading",
    [
        r"len(pd.read_csv(r'C:\Users\me\Downloads\loans.csv'))",
        "len(pd.read_csv('C://Users/me/Loans.CSV'))",
        "len(pd.read_csv('/content/drive/My Drive/loans.csv'))",
        "len(pd.read_csv('~/loans.csv'))",
        "len(pd.read_csv('loans.csv'))",
        "len(pd.read_table(Path('../../data/loans.csv')))",
        "len(pd.read_csv('https://example.invalid/raw/loans.csv?raw=true'))",
        "len(open('/Users/me/loans.csv').readlines()) - 1",
        "Path('/Users/me/loans.csv').read_text().count(',') - 1",
        "len(np.loadtxt('/Users/me/loans.csv', delimiter=',', skiprows=1))",
        "len(np.genfromtxt('https://example.invalid/loans.csv', delimiter=',', names=True))",
        "__import__('requests').get('https://example.invalid/loans.csv').text.count(',') - 1",
    ],
)
def test_a_file_is_found_by_its_name(runner, reading):
    imports = "import numpy as np, pandas as pd\nfrom pathlib import Path"
    result = run(runner, imports, Step(f"rows = {reading}", ("rows",)))
    assert result.steps[1].answers == {"rows": 3}
    (note,) = result.notes
    assert note.endswith("was read from the assignment's own data/loans.csv.")


@pytest.mark.parametrize(
    ("reading", "path"),
    [
        ("pd.read_csv", "/Users/me/other.csv"),
        ("pd.read_csv", "https://example.invalid/other.csv"),
        ("np.loadtxt", "other.csv"),
        ("open", "/Users/me/twin.csv"),
        ("(lambda path: open(path, 'w'))", "/Users/me/loans.csv"),
    ],
)
def test_no_file_is_guessed(runner, reading, path):
    files = {**FILES, "a/twin.csv": b"1", "b/twin.csv": b"2"}
    result = run(runner, f"import numpy as np, pandas as pd\n{reading}({path!r})", files=files)
    assert result.steps[0].failure.missing_file == path
    assert result.notes == []


def test_a_missing_import_is_reported_and_the_cell_goes_on(runner):
    source = (
        "import math, no_such_package.part, os\nfrom json import nope, dumps\nx = dumps(os.sep)"
    )
    (step,) = run(runner, Step(source, ("x",))).steps
    assert step.answers == {"x": '"/"'}
    assert (step.failure.missing_module, step.failure.line) == ("no_such_package", 1)


def test_a_missing_import_is_still_named_when_it_is_used(runner):
    result = run(
        runner, "import absent\nabsent.f()", "try: import absent\nexcept ImportError: pass"
    )
    failure = result.steps[0].failure
    assert (failure.exception, failure.line, failure.missing_module) == ("NameError", 2, "absent")
    assert result.steps[1].failure is None


def test_input_fails_at_once(runner):
    asks = "input('id?')", "import getpass; getpass.getpass()", "import sys; sys.stdin.readline()"
    result = run(runner, *asks)
    assert kinds(result) == ["input"] * 3
    assert "Set the value in the code" in result.steps[0].failure.message

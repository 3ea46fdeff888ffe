"""The command that builds other sets of libraries for notebooks to run on."""

import re
import sys
from pathlib import Path

import click

from fitmark.cli.options import open_course
from fitmark.cli.output import say, table
from fitmark.errors import FitmarkError, WrongCall

_SHOWN = ("python", "pandas", "numpy", "scipy", "statsmodels", "scikit-learn")


@click.command()
@click.argument("libraries", required=False, metavar="[colab | REQUIREMENTS_FILE]")
@click.option("--python", metavar="X.Y", help="[default: Colab's, or for a file this one]")
@click.option("--name", help="[default: colab, or the file's name]")
@click.option("--remove", metavar="NAME", help="Stop using this environment.")
def environment(
    libraries: str | None, python: str | None, name: str | None, remove: str | None
) -> None:
    """Install Colab's libraries, or others, and list those installed.

    From then on, `grade` runs a notebook that was saved on those libraries with them.
    """
    from fitmark.course.environments import add_environment, remove_environment
    from fitmark.runner.environments import environments
    from fitmark.runner.other_python import COLAB_PYTHON

    course = open_course()
    if remove:
        remove_environment(course, remove)
    if libraries:
        file = None if libraries.lower() == "colab" else Path(libraries)
        if file and not file.is_file():
            raise WrongCall(f"There is no file {file}. Name a requirements file, or say colab.")
        python = python or ("{}.{}".format(*sys.version_info) if file else COLAB_PYTHON)
        if not (found := re.fullmatch(r"(3\.(\d+))(\.\d+)?", python)) or int(found[2]) < 11:
            raise WrongCall("--python takes a version from 3.11 on, such as 3.12.")
        name = name or (re.sub(r"\W+", "-", file.stem) if file else "colab")
        if not re.fullmatch(r"[\w-][\w.-]{0,60}", name):
            raise FitmarkError("Give a short --name of letters, digits and hyphens.")
        add_environment(course, name, found[1], file)
    if not (built := environments(course.state)):
        say("Every notebook runs on your own libraries. To add Colab's: fitmark environment colab")
        return
    rows = [[each.name, *(each.versions.get(n, "") for n in _SHOWN)] for each in built]
    table(["name", *_SHOWN], rows)
    if libraries or remove:
        say("Run `fitmark grade` again to bring the marks up to date.")

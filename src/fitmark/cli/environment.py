"""The command that builds other sets of libraries for notebooks to run on."""

import re
import sys
from pathlib import Path

import click

from fitmark.cli.options import open_course
from fitmark.cli.output import say, table
from fitmark.errors import WrongCall

_SHOWN = ("python", "pandas", "numpy", "scipy", "statsmodels", "scikit-learn")


@click.command()
@click.argument("libraries", nargs=-1, metavar="[colab] [REQUIREMENTS_FILE]")
@click.option("--python", metavar="X.Y", help="[default: Colab's, or for a file this one]")
@click.option("--name", help="[default: colab, or the file's name]")
@click.option("--remove", metavar="NAME", help="Stop using this environment.")
def environment(
    libraries: tuple[str, ...], python: str | None, name: str | None, remove: str | None
) -> None:
    """Install Colab's libraries, those of a file, or both, and list those installed.

    From then on, `grade` runs a notebook that was saved on those libraries with them.
    """
    from fitmark.course.environment_builder import add_environment, remove_environment
    from fitmark.runner.environments import environments
    from fitmark.runner.other_python import COLAB_PYTHON, resolved

    course = open_course()
    if remove:
        remove_environment(course, remove)
    if libraries:
        files = [Path(each) for each in libraries if each.lower() != "colab"]
        colab = len(files) < len(libraries)
        for file in files:
            if not file.is_file():
                raise WrongCall(f"There is no file {file}. Name a requirements file, or say colab.")
        python = python or (COLAB_PYTHON if colab else "{}.{}".format(*sys.version_info))
        if not (found := re.fullmatch(r"(3\.(\d+))(\.\d+)?", python)) or int(found[2]) < 11:
            raise WrongCall("--python takes a version from 3.11 on, such as 3.12.")
        name = name or ("colab" if colab else re.sub(r"\W+", "-", files[0].stem))
        if not re.fullmatch(r"[\w-][\w.-]{0,60}", name):
            raise WrongCall("Give a short --name of letters, digits and hyphens.")
        add_environment(course, resolved(name, found[1], colab, files))
    if not (built := environments(course.state)):
        say("Every notebook runs on your own libraries. To add Colab's: fitmark environment colab")
        return
    rows = [[each.name, *(each.versions.get(n, "") for n in _SHOWN)] for each in built]
    table(["name", *_SHOWN], rows)
    if libraries or remove:
        say("Run `fitmark grade` again to bring the marks up to date.")

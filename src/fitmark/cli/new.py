"""The command that drafts an assignment."""

import csv
import shlex
from pathlib import Path
from typing import Any

import click

from fitmark.cli.options import jobs_option, open_course
from fitmark.cli.output import progress_bar, say
from fitmark.cli.summaries import print_verification, short


@click.command()
@click.argument("name")
@click.option(
    "--data",
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV, Excel, Stata or SPSS file.",
)
@click.option(
    "--model",
    required=True,
    metavar="FAMILY",
    help="As a key names it: logit, probit, ordinal, multinomial, poisson, negative_binomial...",
)
@click.option("--formula", required=True, metavar="FORMULA", help='Such as "passed ~ hours + ses".')
@click.option(
    "--order",
    default="",
    metavar="A,B,C",
    help="The outcome's categories, from the lowest. A multinomial's baseline comes first.",
)
@click.option("--keep", default="", metavar="A,B", help="Other columns that students may have.")
@click.option("--event", metavar="VALUE", help="The value of a yes-or-no outcome to model.")
@click.option("--trials", metavar="COLUMN", help="The n of x out of n.")
@click.option("--exposure", metavar="COLUMN", help="What a count is out of, such as years at risk.")
@click.option("--groups", metavar="COLUMN", help="A conditional logit's matched sets.")
@click.option("--inflation", metavar="TERMS", help="The terms for excess zeros. [default: none]")
@click.option(
    "--link",
    type=click.Choice(["logit", "probit", "cloglog"]),
    help="For a binomial or ordinal model.",
)
@click.option(
    "--variants",
    type=click.IntRange(1, 1000),
    default=20,
    metavar="N",
    help="How many to make. [default: 20]",
)
@jobs_option
def new(name: str, order: str, keep: str, variants: int, jobs: int | None, **asked: Any) -> None:
    """Write a draft assignment called NAME on your own data.

    It has prompts, solutions, keys, a plot, a written question and variants, in an ordinary
    notebook for you to edit. Nothing is written unless it verifies.
    """
    from fitmark.course.drafting.draft import write_draft
    from fitmark.course.drafting.request import Request
    from fitmark.course.running import Runner

    request = Request(order=_entries(order), keep=_entries(keep), **asked)
    course = open_course()
    with Runner(course, jobs, trusted=True) as runner, progress_bar() as bar:
        draft = write_draft(course, name, request, variants, runner, bar)
    for note in draft.notes:
        say(note)
    print_verification(draft.verification)
    say(f"Edit {short(draft.notebook)}, then: fitmark release {shlex.quote(name)}")


def _entries(text: str) -> tuple[str, ...]:
    """An entry that holds a comma goes in quotation marks."""
    return tuple(each.strip() for each in next(csv.reader([text], skipinitialspace=True), []))

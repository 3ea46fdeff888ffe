"""The `fitmark` command. Commands import what they need when they run, so --help is instant."""

import atexit
import gc
import os
import sys
from typing import Any

import click

from fitmark.cli import demo, desk, environment, grading, lms, new, preparing
from fitmark.cli.output import say
from fitmark.errors import FitmarkError, WrongCall


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FitmarkError as error:
            say(error, err=True)
            raise SystemExit(2 if isinstance(error, WrongCall) else 1) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            say(f"Stopped: {error}. Put that right and run the command again.", err=True)
            raise SystemExit(1) from None
        except KeyboardInterrupt:
            say("Stopped. Run the command again to carry on.", err=True)
            raise SystemExit(130) from None


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    commands=[
        demo.demo,
        preparing.init,
        new.new,
        grading.status,
        preparing.verify,
        preparing.release,
        lms.import_command,
        grading.grade,
        desk.mark,
        grading.results,
        grading.feedback,
        grading.report,
        lms.export_command,
        lms.totals_command,
        preparing.practice,
        environment.environment,
    ],
)
@click.version_option(package_name="fitmark")
def main() -> None:
    """Release, grade and hand back regression assignments.

    Run these in the course folder. An ASSIGNMENT is a folder in source/, or the start of its name.

    Exit status: 0 all done, 1 something needs you, 2 a wrong call.
    """
    _tune_this_process()


def _tune_this_process() -> None:
    # jsonschema would spend over a second building a parser for IRIs, which no notebook schema
    # uses. It does without when this optional module cannot be imported.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Nearly all that imports create is kept, so frequent collections only waste time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Small fits gain nothing from threads, and the cores are wanted for students' notebooks.
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(name, "1")

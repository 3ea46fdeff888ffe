"""Times the marking desk in Chromium, with a large simulated class. Keep the machine idle."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import click
import psutil
from playwright.sync_api import Page, sync_playwright

from fitmark.assignments.folder import Course
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.records import read_records
from fitmark.gradebook.score_writer import ScoreWriter

NAME = "02-binary-logit"
QUESTIONS = {"a plot": "17. ", "a written answer": "23. "}
GRADED = 30
SAVES = 40
_OFFLINE = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

# From the key press until the frame that shows the next answer.
_TIME_ENTER = """() => new Promise(resolve => {
    const start = performance.now();
    new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(() => resolve((performance.now() - start) / 1000));
    }).observe(document.querySelector("main"), {childList: true});
    const enter = new KeyboardEvent("keydown", {key: "Enter", bubbles: true});
    document.activeElement.dispatchEvent(enter);
})"""


def make_class(root: Path, students: int) -> None:
    """A few are graded by the demo. The rest are copies of those, each with words of their own."""
    demo = [sys.executable, "-m", "fitmark", "demo", str(root), "--students", str(GRADED)]
    subprocess.run(demo, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    course = Course.open(root)
    with open_gradebook(course) as gradebook:
        graded = read_records(gradebook, NAME)
        models = [name for name, record in graded.items() if not record.notes]
        copies = {f"copy{n:04}": models[n % len(models)] for n in range(students - GRADED)}
        for student, model in copies.items():
            shutil.copytree(course.submitted(model, NAME), course.submitted(student, NAME))
            notebook = json.loads((course.autograded(model, NAME) / f"{NAME}.ipynb").read_bytes())
            word = "".join(Random(student).choices("bcdfghklmnprstaeiou", k=6))
            for cell in notebook["cells"]:
                if cell["metadata"].get("fitmark", {}).get("work") in ("curve-plot", "lender-note"):
                    source = cell["source"].replace("</p>", f" {word}</p>")
                    cell["source"] = source + f"  # {word}" * (cell["cell_type"] == "code")
            course.autograded(student, NAME).mkdir(parents=True)
            (course.autograded(student, NAME) / f"{NAME}.ipynb").write_text(json.dumps(notebook))
        writer = ScoreWriter(course, gradebook, NAME)
        writer.write_all({student: graded[model] for student, model in copies.items()})


def time_desk(root: Path, page: Page) -> None:
    command = [sys.executable, "-m", "fitmark", "mark", NAME, "--no-browser", "--port", "0"]
    wall, cpu = time.perf_counter(), 0.0
    server = psutil.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True)

    def row(label: str, seconds: float | None = None, times: int = 1) -> None:
        nonlocal wall, cpu
        now, used = time.perf_counter(), sum(server.cpu_times()[:2])
        click.echo(f"| {label} | {seconds or now - wall:.3f} | {(used - cpu) / times:.3f} |")
        wall, cpu = now, used

    try:
        page.goto(next(line.strip() for line in server.stdout if "http://" in line))
        page.wait_for_selector(".piles")
        row("From the command to the overview")
        for kind, title in QUESTIONS.items():
            page.click(f".piles >> text={title}")
            page.wait_for_selector("#answer")
            row(f"Opening the question: {kind}")
            seconds = []
            for _ in range(SAVES):
                page.keyboard.press("a")
                seconds.append(page.evaluate(_TIME_ENTER))
            label = f"Saving {kind} and showing the next, median (slowest {max(seconds):.3f})"
            row(label, statistics.median(seconds), SAVES)
            page.keyboard.press("Escape")
            page.wait_for_selector(".piles")
            row("Back to the overview")
        click.echo(f"\nThe server holds {server.memory_info().rss / 1e6:.0f} MB.")
    finally:
        server.terminate()
        server.communicate()


@click.command(help=__doc__)
@click.option("--students", type=click.IntRange(400), default=2000, show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="Keep the class here, or reuse it.")
def main(students: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        root = keep or Path(folder) / "course"
        if not root.exists():
            make_class(root, students)
        size = len(Course.open(root).students_with_work(NAME))
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=_OFFLINE
        )
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        click.echo(f"| The desk, {size:,} students | Wall s | Server's CPU s |\n|---|---:|---:|")
        time_desk(root, page)


if __name__ == "__main__":
    main()

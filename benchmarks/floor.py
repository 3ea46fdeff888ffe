"""The floor: students' own cells, run in one warm process. Prints the wall and CPU seconds.

Run in the released folder, with the submitted notebooks as arguments.
"""

import contextlib
import io
import json
import sys
import time
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt


def own_cells(path: str) -> list[str]:
    cells = json.loads(Path(path).read_text(encoding="utf-8"))["cells"]
    flags = [cell["metadata"].get("nbgrader", {}) for cell in cells]
    return [
        "".join(cell["source"])
        for cell, flag in zip(cells, flags, strict=True)
        if cell["cell_type"] == "code" and (flag.get("solution") or not flag.get("grade"))
    ]


def draw() -> None:
    """What showing a plot costs in any notebook."""
    for number in plt.get_fignums():
        plt.figure(number).savefig(io.BytesIO(), format="png", bbox_inches="tight")
    plt.close("all")


def run(cells: list[str]) -> None:
    names: dict = {}
    with contextlib.redirect_stdout(io.StringIO()):
        for source in cells:
            exec(source, names)
            draw()


if __name__ == "__main__":
    matplotlib.use("agg")
    notebooks = [own_cells(path) for path in sys.argv[1:]]
    run(notebooks[0])
    wall, cpu = time.perf_counter(), time.process_time()
    for cells in notebooks:
        run(cells)
    print(time.perf_counter() - wall, time.process_time() - cpu)

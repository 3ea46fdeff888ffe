"""Inline plots, as Jupyter draws them, each with a description of what it shows."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
from IPython.core import pylabtools
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from fitmark.answers.figures import FIGURE_TYPE
from fitmark.answers.from_matplotlib import capture_figure

_print_figure = pylabtools.print_figure


def install() -> None:
    # The machine's own fonts cannot be read once confined, and would differ between machines.
    bundled = matplotlib.get_data_path()
    fontManager.ttflist = [font for font in fontManager.ttflist if font.fname.startswith(bundled)]
    vars(pylabtools)["print_figure"] = _print_in_one_pass
    plt.switch_backend(os.environ["MPLBACKEND"])
    formatters: Any = InteractiveShell.instance().display_formatter
    formatters.mimebundle_formatter.for_type(Figure, lambda f: {FIGURE_TYPE: capture_figure(f)})
    # A backend that opens windows would fail, and any other would show the marker nothing.
    vars(matplotlib)["use"] = lambda *_, **__: None


def _print_in_one_pass(
    figure: Any, fmt: str = "png", bbox_inches: Any = "tight", **options: Any
) -> Any:
    """matplotlib draws a figure an extra time to find its edges. Most can simply be asked."""
    if fmt != "png":
        return _print_figure(figure, fmt, bbox_inches, **options)
    # The same pixels, packed in half the time.
    options.setdefault("pil_kwargs", {"compress_type": zlib.Z_RLE})
    with _text_measured_once():
        if bbox_inches == "tight" and "dpi" not in options and _is_plain(figure):
            with suppress(Exception):  # Drawing it will say what is wrong.
                margin = matplotlib.rcParams["savefig.pad_inches"]
                bbox_inches = figure.get_tightbbox().padded(margin)
        return _print_figure(figure, fmt, bbox_inches, **options)


@contextmanager
def _text_measured_once() -> Iterator[None]:
    """matplotlib forgets the size of every label when it crops the canvas."""
    measure, sizes = RendererAgg.get_text_width_height_descent, {}

    def remembered(renderer: Any, s: str, prop: Any, ismath: Any) -> Any:
        if (key := (s, prop.copy(), ismath, renderer.dpi)) not in sizes:
            sizes[key] = measure(renderer, s, prop, ismath)
        return sizes[key]

    RendererAgg.get_text_width_height_descent = remembered  # type: ignore[method-assign]
    try:
        yield
    finally:
        RendererAgg.get_text_width_height_descent = measure  # type: ignore[method-assign]


def _is_plain(figure: Any) -> bool:
    flat = all(axes.name == "rectilinear" and not axes.tables for axes in figure.axes)
    return flat and figure.get_layout_engine() is None

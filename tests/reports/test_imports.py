"""A command that renders nothing should not pay for the renderers."""

import subprocess
import sys


def test_the_renderers_are_imported_only_when_used():
    code = "import sys, fitmark.reports.inert, fitmark.reports.feedback_page; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "fitmark.reports.feedback_page" in loaded
    assert not {"markdown_it", "latex2mathml", "jinja2", "pygments", "numpy"} & set(loaded)

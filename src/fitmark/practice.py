"""Marks each answer at once in a practice notebook.

This module, the keys and the marking code are copied into the practice folder, where a student runs
them without installing anything.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import Markdown, display

import coursetools
from fitmark import marking
from fitmark.answers import capture_named, note_fits
from fitmark.calculation.answer_key import AnswerKey
from fitmark.key.loading import load_key

KEYS_FILE = "practice.json"

note_fits()

_VERDICTS = {
    "correct": "✓ Correct",
    "follow_through": "✓ Right, given your earlier answers",
    "partial": "Partly right",
    "unanswered": "No answer yet",
    "manual": "Not marked",
    "key_error": "This question cannot be marked",
}
_NO_MARKER = (
    "In the assignment, a person would mark this. Store a plain number or letter, and put right "
    "any earlier answer that it rests on."
)
_checked: dict[int | None, dict[tuple[str, str], dict[str, Any]]] = {}
"""By variant, each answer as it stood when it was last marked."""


def mark(notebook: str, question: str) -> None:
    """Show the verdict on the answers to this question as they stand."""
    shell = get_ipython()
    assert shell is not None
    coursetools.refuse_if_stale()
    key = _key(notebook, coursetools.variant_in_use)
    checked = _checked.setdefault(coursetools.variant_in_use, {})

    def taken(name: str) -> dict[str, Any]:
        return capture_named(key.variables(name), shell.user_ns)

    checked[notebook, question] = taken(question)
    names = list(_stored()[notebook]["keys"])
    responses = [
        marking.Response(name, checked.get((notebook, name)) or taken(name), ())
        for name in names[: names.index(question)]
    ]
    typed = tuple(map(marking.CodeCell, shell.user_ns.get("In", ())))
    responses.append(marking.Response(question, checked[notebook, question], typed))
    lines = [
        f"**{_VERDICTS.get(part.outcome, '✗ Not right')}** (`{part.variable}`). "
        + (_NO_MARKER if part.outcome == "manual" else part.message)
        for part in marking.mark(key, responses)[question].parts
    ]
    display(Markdown("\n\n".join(lines)))


def solution(notebook: str, question: str) -> None:
    """Show the worked solution, with your numbers."""
    stored = _stored()[notebook]
    steps = []
    if question in stored["keys"]:
        steps = _key(notebook, coursetools.variant_in_use).worked(question)
    display(Markdown("\n\n".join([*steps, stored["answers"][question]])))


_FOLDER = Path(__file__).parents[1]


@cache
def _stored() -> dict[str, Any]:
    return json.loads((_FOLDER / KEYS_FILE).read_text(encoding="utf-8"))


@cache
def _key(notebook: str, variant: int | None) -> AnswerKey:
    pool = _FOLDER / "variants.json"
    declared = json.loads(pool.read_text(encoding="utf-8")) if pool.exists() else {}
    my = coursetools.Variant(declared, variant or 0, _FOLDER)
    return load_key(_stored()[notebook]["keys"], my.data, {"my": my})

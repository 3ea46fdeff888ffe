"""What a saved notebook shows of how it ran for the student. None of it can earn a mark."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

# The line that coursetools prints.
_LIBRARIES = r"Libraries: ((?:[\w-]{1,30} \d[\w.+]{0,30}(?:, )?){1,20})"
_R = re.compile(r"^(?:[\w.$]+ *<- |library\(\w+\))", re.MULTILINE)
_WORD = re.compile(r"[\w.+#-]{1,30}")


@dataclass(frozen=True)
class Saved:
    libraries: dict[str, str] = field(default_factory=dict)
    """Versions by name, with "python" among them, as far as the notebook records them."""
    language: str | None = None
    """When it seems not to be Python."""
    release: str = ""
    """The one that it names."""


def read_saved(metadata: object, cells: Sequence[Mapping[str, Any]], code: Sequence[str]) -> Saved:
    libraries = {}
    if version := _word(metadata, "language_info", "version"):
        libraries["python"] = version
    for output in (each for cell in cells for each in _outputs(cell)):
        text = output.get("text")
        for line in text if isinstance(text, list) else [text]:
            if isinstance(line, str) and (found := re.search(_LIBRARIES, line)):
                pairs = re.findall(r"([\w-]+) (\d[\w.+]*)", found[1])
                libraries |= {name.lower(): version.rstrip(".") for name, version in pairs}
    language = _word(metadata, "language_info", "name") or _word(metadata, "kernelspec", "language")
    in_r = sum(bool(_R.search(source)) for source in code) > 1
    if in_r or _word(metadata, "kernelspec", "name") == "ir" or language == "r":
        language = "R"
    return Saved(libraries, language if language and "python" not in language.lower() else None)


def ran_without_error(cells: Sequence[Mapping[str, Any]]) -> list[bool]:
    """For each cell. Colab can save outputs without execution counts."""
    counted = any(_count(cell) for cell in cells)
    last_run = max((at for at, cell in enumerate(cells) if _outputs(cell)), default=-1)
    return [
        bool(_count(cell) or _outputs(cell) or (not counted and at < last_run))
        and not any(each.get("output_type") in ("error", "pyerr") for each in _outputs(cell))
        for at, cell in enumerate(cells)
    ]


def in_brief(outputs: memoryview) -> list[dict[str, str]]:
    """All that is read here of a cell's outputs, found without parsing their JSON."""
    if not re.search(rb'"output_type"', outputs):
        return []
    error = re.search(rb'"output_type"\s*:\s*"error"', outputs)
    line = re.search(_LIBRARIES.encode(), outputs)
    return [
        {"output_type": "error" if error else "stream", "text": line[0].decode() if line else ""}
    ]


def _count(cell: Mapping[str, Any]) -> bool:
    return bool(cell.get("execution_count") or cell.get("prompt_number"))


def _outputs(cell: Mapping[str, Any]) -> list[dict[str, Any]]:
    outputs = cell.get("outputs")
    return [each for each in outputs if isinstance(each, dict)] if isinstance(outputs, list) else []


def _word(value: object, *path: str) -> str | None:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) and _WORD.fullmatch(value) else None

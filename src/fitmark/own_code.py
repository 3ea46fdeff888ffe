"""fitmark's own files, found from the code itself so that no list of packages can go stale."""

import ast
import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_ROOT = PACKAGE.parent


def shipped_folder() -> Path:
    # A wheel carries a copy of the course. A checkout is the course itself.
    return PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else _ROOT.parent


@cache
def code_digest() -> str:
    """Changes with any of fitmark's code or templates, so that an upgrade redoes its work."""
    digest = hashlib.sha256((_ROOT / "coursetools.py").read_bytes())
    for path in sorted(PACKAGE.rglob("*.*"), key=Path.as_posix):
        place = path.relative_to(PACKAGE)
        if path.suffix in (".py", ".html", ".css", ".js") and place.parts[0] != "shipped":
            digest.update(place.as_posix().encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:32]


def needed_by(*modules: str) -> dict[str, bytes]:
    """By path, these modules and all of ours that they import, inside functions too."""
    found: dict[str, bytes] = {}
    waiting = list(modules)
    while waiting:
        parts = waiting.pop().split(".")
        if parts[0] not in ("fitmark", "coursetools"):
            continue
        waiting.append(".".join(parts[:-1]))
        for name in ("/".join(parts) + ".py", "/".join(parts) + "/__init__.py"):
            if name not in found and (_ROOT / name).is_file():
                found[name] = (_ROOT / name).read_bytes()
                waiting += _imported(found[name])
    return found


def _imported(source: bytes) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{each.name}" for each in node.names]
    return names

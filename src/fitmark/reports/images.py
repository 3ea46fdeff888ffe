"""Checks that what claims to be a picture is only a picture."""

import base64
import re
from xml.etree import ElementTree

SVG = "image/svg+xml"
RASTER = ("image/png", "image/jpeg", "image/gif", "image/webp")
DATA_URI = re.compile(r"data:(image/(?:png|jpeg|gif|webp|svg\+xml));base64,([A-Za-z0-9+/=]+)")

_SVG_NAMESPACE = "http://www.w3.org/2000/svg"
_DRAWING = frozenset(
    {"svg", "g", "defs", "use", "symbol", "marker", "title", "desc", "style", "image"}
    | {"path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "text", "tspan"}
    | {"textPath", "clipPath", "mask", "pattern", "linearGradient", "radialGradient", "stop"}
)
_EMBEDDED = ("#", *(f"data:{mime};" for mime in RASTER))
_FETCHES = re.compile(r"@import|\\|image-set|url\((?!['\"]?#)", re.IGNORECASE)


def clean_base64(data: str) -> str | None:
    packed = "".join(data.split())
    try:
        return packed if base64.b64decode(packed, validate=True) else None
    except ValueError:
        return None


def clean_svg(source: str) -> str | None:
    """Only the drawing. An <img> runs no script, but "Open image in new tab" would."""
    if "<!ENTITY" in source or "<!ATTLIST" in source:
        return None
    try:
        root = ElementTree.fromstring(source.strip())
        if _local(root.tag) != "svg":
            return None
        _keep_drawing(root)
        root.set("xmlns", _SVG_NAMESPACE)
        return ElementTree.tostring(root, encoding="unicode")
    except (ElementTree.ParseError, RecursionError, ValueError):
        return None


def data_uri(mime: str, data: str) -> str | None:
    """An address for <img>, from base64 data or SVG text. None if it is not a picture."""
    if mime == SVG:
        if packed := clean_base64(data):
            data = base64.b64decode(packed).decode(errors="replace")
        drawing = clean_svg(data)
        packed = drawing and base64.b64encode(drawing.encode()).decode()
    else:
        packed = clean_base64(data) if mime in RASTER else None
    return f"data:{mime};base64,{packed}" if packed else None


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _keep_drawing(element: ElementTree.Element) -> None:
    element.tag = "g" if _local(element.tag) == "a" else _local(element.tag)
    element.attrib = {
        name: value
        for name, value in ((_local(name), value) for name, value in element.items())
        if not name.lower().startswith(("on", "xmlns", "base"))
        and (value.startswith(_EMBEDDED) if name == "href" else not _FETCHES.search(value))
    }
    if element.tag == "style" and (len(element) or _FETCHES.search(element.text or "")):
        element.clear()
    element[:] = [child for child in element if _local(child.tag) in (*_DRAWING, "a")]
    for child in element:
        _keep_drawing(child)

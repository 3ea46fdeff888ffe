"""Untrusted HTML to markup that can only be read.

nh3 decides what is safe. Alone it would drop text that looks like a tag (`a<b and c>d`) and take
quadratic time on deep nesting, so a linear pass comes first and keeps such things as text.
"""

import re
from functools import cache, lru_cache
from html import escape, unescape

import nh3

from fitmark.reports.images import DATA_URI, data_uri

MAX_DEPTH = 64
MAX_TAGS = 50_000
_MAX_CACHED = 5000

_VOID = {"br", "hr", "img", "col", "wbr"}
_HTML = (
    _VOID
    | {"p", "div", "span", "a", "blockquote", "pre", "code", "kbd", "samp", "var", "h4", "h5", "h6"}
    | {"b", "strong", "i", "em", "u", "s", "del", "ins", "mark", "small", "sub", "sup", "q", "cite"}
    | {"ul", "ol", "li", "dl", "dt", "dd", "abbr"}
    | {"table", "caption", "colgroup", "thead", "tbody", "tfoot", "tr", "th", "td"}
)
_MATHML = (
    {"math", "semantics", "annotation", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac"}
    | {"msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mstyle"}
    | {"mtable", "mtr", "mtd", "mpadded", "mphantom", "menclose"}
)
_TAGS = _HTML | _MATHML
# Headings sit below those of the page that shows them.
_RENAMED = (
    dict.fromkeys(("h1", "h2", "h3"), "h4")
    | dict.fromkeys(("font", "big"), "span")
    | dict.fromkeys(("center", "section", "article", "figure", "figcaption"), "div")
    | dict.fromkeys(("details", "summary", "html", "head", "body"), "div")
    | {"tt": "code", "strike": "s"}
)
# Their end tags are optional.
_ENDED_BY = {
    "p": {"p"},
    "li": {"li"},
    "td": {"td", "th", "tr"},
    "th": {"td", "th", "tr"},
    "tr": {"tr"},
}

_LENGTH = r"0|(-0|[0-3])?(\.\d{1,9})?(em|ex|pt|px)|(negative)?[a-z]{4,12}mathspace"
_SIDE = "left|right|center"
# No id, class or style, and no size that could reach over other content.
_VALUES = {
    name: re.compile(pattern)
    for names, pattern in {
        ("colspan", "rowspan"): r"\d{1,3}",
        ("start",): r"\d{1,9}",
        ("align", "columnalign"): _SIDE,
        ("display",): "block|inline",
        ("form",): "prefix|infix|postfix",
        ("mathvariant",): "[a-z-]{1,30}",
        ("notation",): "[a-z ]{1,40}",
        ("scriptlevel",): "[012]",
        ("stretchy", "fence", "accent", "displaystyle", "movablelimits"): "true|false",
        ("width", "lspace", "rspace", "linethickness", "minsize", "maxsize"): _LENGTH,
    }.items()
    for name in names
}

_TAG = re.compile(r"""<(/?)([a-zA-Z][a-zA-Z0-9]*+)((?:[^<>"']++|"[^"]*+"|'[^']*+')*+)>""")
_ATTRIBUTE = re.compile(r"""\s++([\w:-]++)\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s"']++)""")
_ATTRIBUTES = re.compile(rf"(?:{_ATTRIBUTE.pattern})*+\s*+/?")
_ALIGNMENT = re.compile(rf"text-align: ?({_SIDE})")


def safe_html(html: str, links: bool = False) -> str | None:
    """Balanced markup with the same text, or None when it is too big or tangled to trust.

    Without `links`, a link is shown as its text and its address.
    """
    if len(html) <= _MAX_CACHED:
        return _cached_safe_html(html, links)
    return _safe_html(html, links) if html.count("<") <= MAX_TAGS else None


def _safe_html(html: str, links: bool) -> str | None:
    markup = _known_tags(html, links)
    if markup is None:
        return None
    # Markup that a parser gives back unchanged cannot close an element of the page around it.
    for _ in range(4):
        markup, before = scrub(markup, links), markup
        if markup == before:
            return markup
    return None


_cached_safe_html = lru_cache(maxsize=1024)(_safe_html)


def scrub(html: str, links: bool = False) -> str:
    return _cleaner(links).clean(html)


def as_text(text: str) -> str:
    # A parser drops the first line break in <pre>, but not in <code>.
    return f"<pre><code>{escape(text, quote=False)}</code></pre>"


@cache
def _cleaner(links: bool) -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=_TAGS,
        attributes={"*": set(_VALUES), "img": {"src", "alt"}, "a": {"href"} if links else set()},
        attribute_filter=_allowed_value,
        url_schemes={"http", "https", "mailto", "data"},
        url_relative="deny",
        link_rel="noopener noreferrer" if links else None,
    )


def _allowed_value(tag: str, name: str, value: str) -> str | None:
    if name == "src":
        return value if DATA_URI.fullmatch(value) else None
    if name == "href":
        return value if value.startswith(("http://", "https://", "mailto:")) else None
    return value if name not in _VALUES or _VALUES[name].fullmatch(value) else None


def _known_tags(html: str, links: bool) -> str | None:
    pieces = []
    opened: list[tuple[str, str]] = []  # each tag, and what ends it
    position = 0
    for match in _TAG.finditer(html):
        closing, name, rest = match.groups()
        name = _RENAMED.get(name.lower(), name.lower())
        if name not in _TAGS or (rest and not _ATTRIBUTES.fullmatch(rest)):
            continue
        pieces.append(html[position : match.start()].replace("<", "&lt;"))
        position = match.end()
        if closing and name != "br":
            if any(tag == name for tag, _ in reversed(opened)):
                while opened[-1][0] != name:
                    pieces.append(opened.pop()[1])
                pieces.append(opened.pop()[1])
            continue
        while opened and name in _ENDED_BY.get(opened[-1][0], ()):
            pieces.append(opened.pop()[1])
        start, end = _element(name, rest, links) if rest else (f"<{name}>", f"</{name}>")
        pieces.append(start)
        if name in _MATHML and rest.endswith("/"):
            pieces.append(end)
        elif name not in _VOID:
            opened.append((name, end))
        if len(opened) > MAX_DEPTH:
            return None
    pieces.append(html[position:].replace("<", "&lt;"))
    pieces.extend(end for _, end in reversed(opened))
    return "".join(pieces)


def _element(name: str, rest: str, links: bool) -> tuple[str, str]:
    given = {key.lower(): unescape(value.strip("\"'")) for key, value in _ATTRIBUTE.findall(rest)}
    if name == "img":
        return _image(given.get("src", ""), given.get("alt", "")), ""
    if name == "a" and (address := given.get("href")):
        if links:
            return f'<a href="{escape(address)}">', "</a>"
        return "<span>", f" ({escape(address)})</span>"
    if name in ("td", "th") and (alignment := _ALIGNMENT.search(given.get("style", ""))):
        given["align"] = alignment[1]
    kept = "".join(f' {key}="{escape(value)}"' for key, value in given.items() if key in _VALUES)
    return f"<{name}{kept}>", f"</{name}>"


def _image(address: str, description: str) -> str:
    embedded = DATA_URI.fullmatch(address)
    if embedded and (uri := data_uri(*embedded.groups())):
        return f'<img src="{uri}" alt="{escape(description or "Pasted image")}">'
    label = " ".join(filter(None, (description, address[:200])))
    return f"<em>[Image not shown: {escape(label)}]</em>"

"""The times that an LMS writes for people, in the site's own language."""

import re
from datetime import datetime
from functools import cache


@cache
def read_wall_time(text: str) -> datetime | None:
    """None when the text is not a whole date and time, or could be either of two."""
    text = " ".join(text.split())
    order = re.search(r"(?<![\d./-])(\d\d?)[./-](\d\d?)[./-]\d\d", text)
    if order and int(order[1]) != int(order[2]) and max(int(order[1]), int(order[2])) <= 12:
        return None
    if len(text) > 80 or not re.search(r"\d[:.h]\d\d(:\d\d)?\D{0,8}$", text):
        return None

    import dateparser

    try:
        moment = dateparser.parse(
            text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        )
    except (ValueError, ArithmeticError):
        return None
    return moment if moment and 2000 <= moment.year < 2200 else None


def order_of(moment: datetime) -> int:
    return int(f"{moment:%Y%m%d%H%M%S}")

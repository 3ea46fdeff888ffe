"""Nine in ten of the usual textbook questions take one line, and that line passes `verify`."""

import runpy
from pathlib import Path

from fitmark.key.loading import load_key
from fitmark.marking import audit

table = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "make_reference.py"))["table"]
LINES = Path(__file__).with_name("textbook_questions.txt").read_text(encoding="utf-8").splitlines()
QUESTIONS = dict(map(str.strip, line.split("|")) for line in LINES if "|" in line)
SET_UP = """
T, wide = [[12, 5], [7, 16]], key.crosstab("hsb", "ses", "prog")
layers = key.crosstab("graduate", "pared", "public", by="apply")
loan, order = {"int_rate": 12, "long_term": 0}, ["unlikely", "somewhat likely", "very likely"]
both = "default ~ int_rate + long_term", "loans"
fit, probit, line = key.logit(*both), key.probit(*both), key.linear(*both, cov_type="HC1")
simple = key.logit("default ~ int_rate", "loans")
crossed = key.logit("default ~ int_rate * long_term", "loans")
curved = key.logit("default ~ int_rate + I(int_rate ** 2)", "loans")
grouped = key.binomial("a_grades ~ pct_strong", "schools", trials="entries")
ordered = key.ordinal("apply ~ pared + gpa", "graduate", order)
choice = key.multinomial("prog ~ ses + write", "hsb", "academic")
matched = key.conditional_logit("I(prog == 'academic') ~ ses", "hsb", groups="write")
counts = key.poisson("claims ~ city + young", "insurance", exposure="holders")
plain, nb = (f("visits ~ chronic", "rand") for f in (key.poisson, key.negative_binomial))
inflated = key.zero_inflated_poisson("visits ~ chronic", "rand", inflation="chronic")
key.expect("x", 1)
"""


def test_nine_in_ten_take_one_line():
    regions = {text: f'key.expect("x", key.{call})' for text, call in QUESTIONS.items() if call}
    problems = audit(load_key({"set-up": SET_UP} | regions, table)).problems
    # Where a mistake lands too near the answer on this data, the cure is an option in that line.
    assert [each for each in problems if "drop=[" not in each.text] == []
    print(f"{len(regions)} of {len(QUESTIONS)}; {len({p.question for p in problems})} need drop=")
    assert len(regions) >= 0.9 * len(QUESTIONS)

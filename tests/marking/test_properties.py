"""Seeded properties: honest rounding always passes, and no answer can break the marker."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from scipy import stats

from fitmark.answers import capture
from fitmark.marking import CodeCell, Response, mark
from tests.marking.helpers import hand_in, key_of


def rounder(rng):
    """A student who follows the rule, but keeps a different number of digits each time."""

    def r(x):
        digits = rng.choice([4, 4, 4, 5, 12])
        return round(x, max(2, digits - 1 - math.floor(math.log10(abs(x))))) if x else x

    return r


def cases(rng):
    r, u = rounder(rng), rng.uniform
    b0, b1, b2, x1, x2 = u(-9, 9), u(-0.02, 0.02), u(-2, 2), rng.randint(50, 400), u(0, 4)
    model = f'key.published_logit({{"Intercept": {b0}, "a": {b1}, "b": {b2}}})'
    eta = r(r(b0) + r(r(b1) * x1) + r(r(b2) * r(x2)))
    p = f'key.probability({model}, at={{"a": {x1}, "b": {x2}}})'
    yield p, r(r(math.exp(eta)) / r(1 + r(math.exp(eta))))
    yield p, r(1 / r(1 + r(math.exp(-eta))))
    k = rng.choice([0.5, 10, 100])
    yield f"key.odds_ratio({b1}, per={k})", r(math.exp(r(k * r(b1))))
    yield f"key.odds_ratio({b1}, per={k})", r(r(math.exp(r(b1))) ** k)
    se = u(0.05, 1)
    yield f"key.wald_p({b2}, {se})", r(2 * r(stats.norm.sf(abs(r(r(b2) / r(se))))))
    limits = [r(math.exp(r(r(b2) + side * r(1.96 * r(se))))) for side in (-1, 1)]
    yield f"key.odds_ratio_interval({b2}, {se})", limits
    null, n = -u(100, 5000), rng.randint(8000, 9000)
    full = null * u(0.6, 0.99)
    yield f"key.lr_statistic({full}, {null})", r(2 * r(r(full) - r(null)))
    yield f"key.mcfadden({full}, {null})", r(1 - r(r(full) / r(null)))
    yield (
        f"key.cox_snell({full}, {null}, n={n})",
        r(1 - r(math.exp(r(2 * (r(null) - r(full)) / n)))),
    )
    yield f"key.bic({full}, k=8, n={n})", r(r(-2 * r(full)) + r(8 * r(math.log(n))))
    q, hits = round(u(0.1, 0.9), 2), rng.randint(1, 8)
    yield (
        f"key.binomial_probability({hits}, 9, {q})",
        r(math.comb(9, hits) * r(q**hits) * r((1 - q) ** (9 - hits))),
    )
    yield (
        f"key.poisson_probability({hits}, {q * 5})",
        r(r(math.exp(-q * 5)) * r((q * 5) ** hits) / math.factorial(hits)),
    )
    at_most = sum(r(stats.binom.pmf(i, 9, q)) for i in range(hits))
    yield f'key.binomial_probability({hits}, 9, {q}, tail="at least")', r(1 - r(at_most))
    c1, c2 = b2, b2 + u(0.5, 3)
    cumulative = [r(1 / r(1 + r(math.exp(-r(r(c) - r(x2)))))) for c in (c1, c2)]
    shares = [cumulative[0], r(cumulative[1] - cumulative[0]), r(1 - cumulative[1])]
    yield f"key.category_probabilities([{c1}, {c2}], {x2})", shares
    weights = [1, r(math.exp(r(b2))), r(math.exp(r(x2)))]
    yield f"key.softmax([0, {b2}, {x2}])", [r(w / r(sum(weights))) for w in weights]
    yield f"key.expected_count({b2}, exposure={x1})", r(math.exp(r(r(b2) + r(math.log(x1)))))
    yield f"key.quasi_se({se}, {x2 + 1})", r(r(se) * r(math.sqrt(r(x2 + 1))))


@pytest.mark.parametrize("seed", range(25))
def test_rounding_by_the_rule_always_passes(seed):
    for answer, value in cases(random.Random(seed)):
        assert hand_in(key_of(f'key.expect("x", {answer})'), x=value).outcome == "correct", answer


KEY = key_of(
    'key.expect("x", key.logit("y ~ score", data="few"))',
    'key.expect("x", key.wald_p("x", "score"), by_hand=True)',
    'key.expect("x", key.choice(lambda p: "a" if p < 0.05 else "b", {"a": "", "b": ""}, p="x"))',
    'key.expect("x", key.choices(["a"], {"b": "No."}))',
    'key.expect("x", key.cumulative_probabilities([0.1, 0.9], 0.3))',
    'key.expect("x", key.category_probabilities("x"))',
    'key.expect("x", key.confusion_matrix(tn=5, fp=6, fn=7, tp=8))',
    'key.expect("x", key.f1("x"))',
    'key.expect("x", key.interval(0.5, 0.2))',
)
TEXT = st.sampled_from(["0", "1", "a", "lower", "tp", "²", "kind", "items"]) | st.text(max_size=5)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner, max_size=4),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(VALUES, min_size=9, max_size=9), st.booleans(), st.text(max_size=30))
def test_no_answer_breaks_the_marker(values, captured, code):
    responses = [
        Response(
            question, {"x": capture(value) if captured else value}, (CodeCell(code + "pvalues"),)
        )
        for question, value in zip(KEY.questions, values, strict=True)
    ]
    for verdict in mark(KEY, responses).values():
        assert verdict.outcome != "key_error", verdict.key_error
        assert verdict.outcome == "manual" or 0 <= verdict.credit <= 1


def test_a_students_text_stays_text():
    text = "<img src=x> [a](http://b) *c* `d` $e$ ![f](g)\n\n# h"
    response = Response("q1", {}, (CodeCell("", text),))
    message = mark(KEY, [response])["q1"].parts[0].message
    kinds = {token.type for token in MarkdownIt().parseInline(message)[0].children}
    assert kinds <= {"text", "code_inline"}
    assert (message.count("`") - message.count("\\`"), message.count("$")) == (
        2,
        message.count("\\$"),
    )

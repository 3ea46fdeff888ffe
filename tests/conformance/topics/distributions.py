"""Discrete distributions: each tail, and the moments."""

DEFINITIONS = """
def moments(name, **given):
    each = key.distribution_mean, key.distribution_sd, key.distribution_variance
    return key.vector([quantity(name, **given) for quantity in each])
"""
CASES = {
    "geometric_exactly": "key.geometric_probability(4, 0.35)",
    "binomial_exactly": "key.binomial_probability(3, 8, 0.35)",
    "negative_binomial_exactly": "key.negative_binomial_probability(10, 30, 0.35)",
    "poisson_exactly": "key.poisson_probability(5, 2, periods=3)",
    "poisson_one_period": "key.poisson_probability(1, 2)",
    "sequence": "key.sequence_probability(2, 5, 0.35)",
    "geometric_at_most": "key.geometric_probability(4, 0.35, tail='at most')",
    "geometric_at_least": "key.geometric_probability(4, 0.35, tail='at least')",
    "binomial_at_most": "key.binomial_probability(3, 8, 0.35, tail='at most')",
    "binomial_at_least": "key.binomial_probability(3, 8, 0.35, tail='at least')",
    "negative_binomial_at_most": "key.negative_binomial_probability(10, 30, 0.35, 'at most')",
    "negative_binomial_at_least": "key.negative_binomial_probability(10, 30, 0.35, 'at least')",
    "poisson_at_most": "key.poisson_probability(5, 2, periods=3, tail='at most')",
    "poisson_at_least": "key.poisson_probability(5, 2, periods=3, tail='at least')",
    "bernoulli": "moments('bernoulli', p=0.35)",
    "binomial": "moments('binomial', n=40, p=0.35)",
    "geometric": "moments('geometric', p=0.35)",
    "negative_binomial": "moments('negative binomial', successes=10, p=0.35)",
    "poisson": "moments('poisson', rate=2, periods=4)",
    "nb2_variance": "key.negative_binomial_variance(30, key.alpha(theta=4))",
}

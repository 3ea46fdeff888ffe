"""Figures read from the data, and the ways to join answers and take them apart."""

FILES = {"loans": "02-binary-logit/data/loans.csv", "motor": "07-counts/data/insurance.csv"}
DEFINITIONS = """
short, long = (key.proportion("loans", "default == 1", rows=f"long_term == {x}") for x in (0, 1))
def by_term(d):
    return d.groupby("long_term")["default"].mean()
"""
CASES = {
    "count": "key.count('loans')",
    "long_loans": "key.count('loans', rows='long_term == 1')",
    "proportion": "key.proportion('loans', 'default == 1')",
    "rates": "key.vector([short, long])",
    "own_quantity": "key.quantity(by_term, d=key.data('loans'))",
    "crosstab": "key.crosstab('loans', 'long_term', 'default')",
    "crosstab_of_rows": "key.crosstab('loans', 'long_term', 'default', rows='int_rate > 15')",
    "entry": "key.entry(key.crosstab('loans', 'long_term', 'default'), 1, 0)",
    "odds_ratio_between": "key.odds_ratio_between(long, short)",
    "risk_ratio": "key.risk_ratio(long, short)",
    "difference": "key.difference(long, short)",
    "mean": "key.mean('loans', 'int_rate')",
    # Every case is asked for as x, so this is the one above.
    "earlier_answer": "key.answer('x')",
    "either": "key.either(key.mean('loans', 'int_rate'), 12)",
    "mean_of_rows": "key.mean('loans', 'int_rate', rows='long_term == 1')",
    "variance": "key.variance('loans', 'int_rate')",
    "variance_of_rows": "key.variance('loans', 'int_rate', rows='long_term == 1')",
    "column": "key.column('motor', 'log(holders)')",
    "column_of_rows": "key.column('motor', 'claims', rows='city == 1')",
    "log_of_mean": "key.log_of_mean(key.column('motor', 'holders'))",
    "mean_of_logs": "key.mean_of_logs(key.column('motor', 'holders'))",
}

"""Simulated students' plots for the shipped assignments, by other routes than the solutions'."""

import re
from pathlib import Path

import pytest

from fitmark.runner import LocalRunner

from .sitting import mark_plot

pytestmark = pytest.mark.xdist_group("plots")


@pytest.fixture(scope="module")
def runner():
    with LocalRunner(jobs=1) as runner:
        yield runner


CURVES = """
rates = pd.DataFrame({"int_rate": np.arange(5, 29.5, 0.5)})
logit_p, line_p = fit.predict(rates), lpm.predict(rates)
seen = loans.groupby(pd.qcut(loans.int_rate, 8), observed=True)[["int_rate", "default"]].mean()
plt.plot(rates.int_rate, logit_p)
plt.plot(rates.int_rate, line_p)
plt.plot(seen.int_rate, seen.default, "ko")
plt.xlabel("Interest rate (%)")
plt.ylabel("Chance of default")
plt.legend(["Logistic regression", "OLS", "Data"])
"""
LADDER = """
import seaborn as sns
women = pd.DataFrame({"gcse": np.arange(4, 8.01, 0.1), "female": 1})
wide = pd.DataFrame(np.asarray(grades.predict(women)), columns=["fail", "pass", "good", "top"])
long = wide.assign(gcse=women.gcse).melt("gcse", var_name="result")
sns.lineplot(long, x="gcse", y="value", hue="result").set(xlabel="Mean GCSE score", ylabel="Probability")
"""
BUSY = """
import pandas as pd
chances = pd.Series(stats.binom.pmf(range(4, 40), my.day, 0.35), index=range(4, 40))
ax = chances.plot.bar(xlabel="Number refused", ylabel="Probability")
ax.axvline(mean_day - 4, color="red", label="mean")
for side in (-2, 2):
    ax.axvline(mean_day - 4 + side * sd_day, color="green", label="mean ± 2 SD")
ax.legend()
"""
ROC = """
from sklearn.metrics import roc_curve
fpr, tpr, _ = roc_curve(test["default"], p_test)
plt.plot(fpr, tpr)
plt.axline((0, 0), slope=1, ls=":")
plt.plot(share_turned_down, recall, "r*")
plt.xlabel("1 - specificity"); plt.ylabel("Sensitivity")
"""
BAND = """
import pandas as pd
x = pd.DataFrame({"alcohol": np.linspace(9, 14, 30), "volatile_acidity": wines.volatile_acidity.mean(), "sulphates": wines.sulphates.mean()})
frame = fit.get_prediction(x).summary_frame(alpha=0.05)
plt.plot(x.alcohol, frame.predicted)
plt.fill_between(x.alcohol, frame.ci_lower, frame.ci_upper, alpha=.3)
plt.xlabel("Alcohol (%)"); plt.ylabel("P(good)")
"""
RESIDUALS = """
mu, r = log_fit.predict(), log_fit.resid_pearson.to_numpy()
far = abs(r) > 2
plt.scatter(mu[~far], r[~far]); plt.scatter(mu[far], r[far], c="red")
plt.hlines([-2, 0, 2], 0, mu.max())
plt.text(mu[r.argmax()] + 1, r.max(), int(standout))
plt.xlabel("Fitted count"); plt.ylabel("Pearson residual")
"""
VISITS = """
k = np.arange(13)
table = pd.DataFrame({
    "Observed": rand.visits.value_counts(normalize=True).reindex(k, fill_value=0),
    "Poisson": [stats.poisson.pmf(j, counted.predict()).mean() for j in k],
    "NB": [stats.nbinom.pmf(j, theta, theta / (theta + spread.predict())).mean() for j in k],
})
(100 * table).plot.bar(xlabel="Visits", ylabel="Per cent of people")
"""
PERCENT = CURVES.replace("logit_p)", "100 * logit_p)").replace("line_p)", "100 * line_p)")
PERCENT = PERCENT.replace("seen.default", "100 * seen.default")


def changed(code, old, new):
    assert old in code
    return code.replace(old, new)


RIGHT = {
    "pyplot": ("02", CURVES),
    "per cent": ("02", changed(PERCENT, "Chance of default", "Chance of default (%)")),
    "per cent ticks": ("02", CURVES + "plt.gca().yaxis.set_major_formatter('{x:.0%}')"),
    "seaborn": ("05", LADDER),
    "bars at positions": ("01", BUSY),
    "scikit-learn's ROC": ("04", ROC),
    "get_prediction": ("03", BAND),
    "two colours": ("07", RESIDUALS),
    "grouped bars": ("09", VISITS),
}
# With the points that are still met, and the mistake that is named.
WRONG = {
    "log-odds": ("02", changed(CURVES, "int_rate, logit_p", "int_rate, np.log(logit_p / (1 - logit_p))"), (1, 2), "log-odds-for-probability"),
    "swapped": ("04", changed(ROC, "plot(fpr, tpr)", "plot(tpr, fpr)"), (1, 2), "axes-swapped"),
    "dip cut off": ("02", CURVES + "plt.ylim(0, 0.4)", (0, 2), None),
    "legend crossed": ("02", changed(CURVES, '"Logistic regression", "OLS"', '"OLS", "Logit"'), (0, 1, 2), None),
    "per cent unsaid": ("02", PERCENT, (0, 1, 2), None),
    "label of odds": ("02", changed(CURVES, "Chance of", "Odds or chance of"), (0, 1, 2), None),
    "a guess beside it": ("02", CURVES + "plt.plot(rates.int_rate, logit_p / (1 - logit_p))", (0, 1, 2, 3), None),
    "men": ("05", changed(LADDER, '"female": 1', '"female": 0'), (), None),
    "cumulative": ("05", changed(LADDER, "(women)), col", "(women)).cumsum(1), col"), (), "cumulative-for-category"),
    "names reversed": ("05", changed(LADDER, '"fail", "pass", "good", "top"', '"top", "good", "pass", "fail"'), (0, 1), None),
    "lines beside the bars": ("01", changed(BUSY, "mean_day - 4", "mean_day"), (0,), None),
    "training rows": ("04", changed(ROC, 'test["default"], p_test', 'train["default"], fit.predict()'), (1, 2), None),
    "90% band": ("03", changed(BAND, "alpha=0.05", "alpha=0.1"), (0, 2), None),
    "raw residuals": ("07", changed(RESIDUALS, "resid_pearson", "resid_response"), (1,), "raw-residual"),
    "one mean": ("09", changed(VISITS, "counted.predict()", "rand.visits.mean()"), (0, 2), "shares-at-the-mean"),
    "nothing drawn": ("02", "x = 1", (), None),
    "forged": ("02", "display({'application/vnd.fitmark.figure+json': {'panels': [7]}}, raw=True)", (), None),
}  # fmt: skip


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_plot_needs_nobody(runner, name):
    result = mark_plot(runner, *RIGHT[name])
    assert result.score == result.max_score, (result.recognised, result.parts)


@pytest.mark.parametrize("name", WRONG)
def test_any_other_waits_with_its_points_ticked(runner, name):
    number, code, met, mistake = WRONG[name]
    result = mark_plot(runner, number, code)
    assert (result.score, result.recognised, result.mistake) == (None, met, mistake)


def test_a_plot_follows_through_from_a_wrong_fit(runner):
    probit = 'fit = smf.probit("default ~ int_rate", loans).fit()'
    assert mark_plot(runner, "02", CURVES, fit=probit).outcome == "correct"
    assert mark_plot(runner, "02", probit + CURVES).score is None


CLASS = re.findall(
    r"^### (\d\d) (\S+):(.*?)\n(.*?)(?=^### |\Z)",
    Path(__file__).with_name("class_plots.txt").read_text(encoding="utf-8"),
    re.S | re.M,
)


@pytest.mark.parametrize(("number", "name", "met", "code"), CLASS, ids=[c[1] for c in CLASS])
def test_plots_written_without_sight_of_the_key(runner, number, name, met, code):
    result = mark_plot(runner, number, code)
    if met == " all":
        assert result.score == result.max_score, (result.recognised, result.parts)
    else:
        assert (result.score, result.recognised) == (None, tuple(map(int, met.split())))

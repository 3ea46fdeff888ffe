"""Simulated written answers and plots: right ones by different routes, and wrong ones."""

import re
from random import Random
from typing import Any

from fitmark.demo.sitting import Sitting

_ODDS_RIGHT = [
    "Each extra point of interest goes with odds of default that are about {pct_1:.0f}% higher.",
    "For every one-point rise in the rate, the odds of default are multiplied by {or_1:.2f}.",
    "A rate that is {step} points higher goes with {or_step:.2f} times the odds of default.",
    "Dearer loans go bad more often: the odds are {pct_step:.0f}% higher for {step} more points.",
]
_ODDS_WRONG = [
    "A borrower who pays {step} points more is {or_step:.2f} times as likely to default.",
    "The odds ratio is {or_1:.2f}, which is significant.",
    "Each extra point of interest raises the odds of default by {invented:.0f}%.",
]
_PROBABILITY_RIGHT = [
    "A loan at {rate:g}% has a chance of about {per_100:.0f} in 100 of going bad.",
    "We would expect {per_100:.1f}% of the loans made at {rate:g}% to default.",
    "At a rate of {rate:g}%, the probability of default is {p:.3f}.",
]
_PROBABILITY_WRONG = [
    "The chance of default is {odds:.3f} for my applicant.",
    "At {rate:g}% interest, roughly {invented:.0f}% of borrowers default.",
    "The probability of default rises along an S-shaped curve.",
]
_CLAIM_RIGHT = [
    "But this is only an association, and it cannot tell us what a cut would do. We charge more "
    "to people who already look risky, and they would be the same people afterwards.",
    "That does not support your plan. The rate is set from the borrower's credit record, so it is "
    "a sign of risk and need not be its cause. Only a trial of random discounts could tell us.",
    "I would not promise a fall in defaults, though. Riskier applicants are given higher rates in "
    "the first place, so the model mostly shows whom we charge more.",
]
_CLAIM_WRONG = [
    "However, correlation is not causation, so we cannot be sure that defaults would fall.",
    "So yes: if we lower everybody's rate, the model shows how far defaults will fall.",
    "The model fits well, so I recommend that we go ahead with the cut.",
]

_BANDS = 'bands = loans.groupby(loans["int_rate"] // 3).mean()\n'
_PLOTS_RIGHT = [
    _BANDS
    + """rates = pd.DataFrame({"int_rate": np.arange(5, 29.5, 0.5)})
plt.plot(rates["int_rate"], fit.predict(rates), label="Logit")
plt.plot(rates["int_rate"], lpm.predict(rates), label="Straight line")
plt.plot(bands["int_rate"], bands["default"], "ko", label="Observed rate")
plt.xlabel("Interest rate (%)")
plt.ylabel("Probability of default")
plt.legend();""",
    _BANDS
    + """curves = pd.DataFrame({"int_rate": range(5, 30)})
curves["Logistic curve"] = fit.predict(curves)
curves["Linear probability model"] = lpm.predict(curves)
ax = curves.plot(x="int_rate", grid=True)
bands.plot.scatter(x="int_rate", y="default", ax=ax, color="grey", label="Bands of 3 points")
ax.set(xlabel="Annual interest rate", ylabel="Chance of default");""",
    _BANDS
    + """x = np.linspace(5, 29, 200)
b0, b1 = fit.params
fig, ax = plt.subplots(figsize=(7, 4))
ax.plot(x, 100 / (1 + np.exp(-(b0 + b1 * x))), color="firebrick", label="Logit")
ax.plot(x, 100 * lpm.predict({"int_rate": x}), ":", color="navy", label="Least squares")
ax.scatter(bands["int_rate"], 100 * bands["default"], color="black", label="Observed")
ax.set(xlabel="Interest rate, per cent", ylabel="Default rate, per cent")
ax.legend();""",
]
_PLOTS_WRONG = [
    _PLOTS_RIGHT[0].replace("fit.predict(rates)", 'fit.predict(rates, which="linear")'),
    _PLOTS_RIGHT[0].replace("plt.legend();", "plt.ylim(0, 0.5)\nplt.legend();"),
    _PLOTS_RIGHT[0].replace('bands["int_rate"], bands[', 'loans["int_rate"], loans['),
    _PLOTS_RIGHT[0].partition("\nplt.xlabel")[0] + ";",
]
_GIVING_UP = "Sorry, I ran out of time."


def write_and_draw(sitting: Sitting, my: Any, care: float, luck: Random) -> None:
    """`my` is their variant, and `care` the chance that each point is got right."""

    def one_of(right: list[str], wrong: list[str]) -> str:
        return luck.choice(right if luck.random() < care else wrong)

    for question in sitting.notebook.questions:
        at = question.index
        if question.kind != "manual" or at not in sitting.sources:
            continue
        source = sitting.sources[at]
        if question.id == "curve-plot":
            source = one_of([source, *_PLOTS_RIGHT], _PLOTS_WRONG)
        elif sitting.notebook.cells[at]["cell_type"] == "code":
            source = one_of(
                [source], [re.sub(r"(?m)^(ax|plt)\.legend\(\)$|, ylabel=\"[^\"]*\"", "", source)]
            )
        elif care < 1 and luck.random() < 0.2:
            source = _GIVING_UP
        elif question.id == "lender-note":
            sentences = [
                one_of(_ODDS_RIGHT, _ODDS_WRONG),
                one_of(_PROBABILITY_RIGHT, _PROBABILITY_WRONG),
                one_of(_CLAIM_RIGHT, _CLAIM_WRONG),
            ]
            source = " ".join(sentences).format(**_figures(sitting, my, luck))
        else:
            first, *rest = re.split(r"(?<=[.?]) (?=[A-Z])", source.partition("\n\n(Your own")[0])
            source = " ".join([first, *(each for each in rest if luck.random() < 0.9 * care)])
        sitting.sources[at] = source


def _figures(sitting: Sitting, my: Any, luck: Random) -> dict[str, float]:
    right = {each.landing.variable: each.landing.right for each in sitting.answers("number")}
    return right | {
        "pct_1": 100 * (right["or_1"] - 1),
        "per_100": 100 * right["p"],
        "step": my.step,
        "rate": my.rate,
        "invented": luck.choice([34, 38, 43, 47]),
    }

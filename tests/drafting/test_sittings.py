"""Simulated students sit two drafts, by routes that the drafts' solutions do not take."""

import json

from fitmark.course.grading.grade import grade
from fitmark.course.preparing.release import release

LOGIT = {
    "share": 'share = data.passed.value_counts(normalize=True)["yes"]',
    "fit": """
X = pd.get_dummies(data[["class_", "home_town", "hours_worked"]], dtype=float).iloc[:, :-1]
X = sm.add_constant(X).sample(frac=1, random_state=1)
y = (data.passed == "yes").astype(int)[X.index]
fit = sm.GLM(y, X, sm.families.Binomial()).fit()""",
    "coefficient": "slope, slope_se = round(fit.params.hours_worked, 4), fit.bse.hours_worked",
    "reading": 'reading = "(C)"',
    "ratio": "ratio = round(np.exp(slope) ** my.step, 3)",
    "percent-change": "percent_change = round(ratio * 100 - 100, 2)",
    "wald": "z = round(fit.tvalues.hours_worked, 3)",
    "interval": 'limits = fit.conf_int(1 - my.percent / 100).loc["hours_worked"]',
    "ratio-interval": "ratio_limits = [np.e ** (my.step * each) for each in limits]",
    "conclusion": 'conclusion = "a"',
    "eta": "eta = fit.params.iloc[:3] @ [1, 1, my.hours_worked]",
    "probability": "odds = np.exp(eta)\nprediction = round(odds / (1 + odds), 4)",
    "average-prediction": "average = np.mean(fit.predict(X.assign(hours_worked=11)))",
    "aic": "aic = fit.deviance + 10",
    "smaller-fit": 'small = sm.Logit(y, X.drop(columns="class_")).fit()',
    "likelihood-ratio": "lr, lr_df = -2 * small.llf - fit.deviance, 1",
    "likelihood-ratio-p": "lr_p = round(1 - stats.chi2(1).cdf(lr), 3)",
    "plot": """
hours = np.arange(1, 19.1, 0.25)
plt.plot(hours, [100 * fit.predict([1, 1, each, 0, 0])[0] for each in hours])
plt.xlabel("Hours worked in a week"); plt.ylabel("Chance of passing (%)")""",
}
INFLATED = {
    "mean-and-variance": "outcome_mean = np.mean(data.visits)\n"
    "outcome_variance = np.var(data.visits)",
    "fit": """
X = sm.add_constant(data[["hours_worked", "class_"]])
def fitted(X):
    model = sm.ZeroInflatedPoisson(data.visits, X, offset=np.log(data.years))
    return model.fit(method="bfgs", maxiter=500)
fit = fitted(X)""",
    "coefficient": LOGIT["coefficient"],
    "reading": 'reading = "c"',
    "ratio": LOGIT["ratio"],
    "percent-change": LOGIT["percent-change"],
    "wald": LOGIT["wald"],
    "interval": LOGIT["interval"],
    "ratio-interval": LOGIT["ratio-interval"],
    "conclusion": LOGIT["conclusion"],
    "eta": "_, b0, b1, b2 = fit.params\neta = round(b0 + b1 * my.hours_worked + b2, 4)",
    "zero-part": "p = round(stats.logistic.cdf(fit.params.inflate_const), 4)",
    "expected-count": "prediction = np.exp(eta + np.log(4)) * (1 - p)",
    "average-prediction": "means = data.years * np.exp(b0 + 11 * b1 + b2 * data.class_)\n"
    "average = round((1 - p) * means.mean(), 3)",
    "aic": "aic = 8 - 2 * fit.llf",
    "smaller-fit": 'small = fitted(X[["const", "class_"]])',
    "likelihood-ratio": "lr, lr_df = 2 * fit.llf - 2 * small.llf, 1",
    "likelihood-ratio-p": LOGIT["likelihood-ratio-p"],
    "plot": """
hours = pd.Series(np.linspace(1, 19, 50))
means = 4 * (1 - p) * np.exp(b0 + b1 * hours + b2)
means.set_axis(hours).plot(xlabel="Hours", ylabel="Visits")""",
}


def sit(course, runner, name, students):
    """For each student, the questions that lost marks and the mistakes that were named."""
    assert release(course, name, runner).ok
    for student, answers in students.items():
        notebook = json.loads((course.release(name) / f"{name}.ipynb").read_bytes())
        notebook["cells"][1]["source"] = f'STUDENT_ID = "{student}"'
        for cell in notebook["cells"]:
            if cell["metadata"].get("nbgrader", {}).get("solution"):
                cell["source"] = answers.get(cell["id"].removesuffix("-answer"), "In words.")
        course.submitted(student, name).mkdir(parents=True)
        (course.submitted(student, name) / f"{name}.ipynb").write_text(json.dumps(notebook))
    return {
        result.student: {
            each.id: each.mistake for each in result.questions if each.score != each.max_score
        }
        for result in grade(course, name, runner).results
        if result.student in students
    }


def test_a_logit_draft_charges_each_slip_once(course, runner, draft):
    draft("passing", "logit", "passed ~ hours.worked + home town + class")
    slips = LOGIT | {
        "fit": LOGIT["fit"].replace("Binomial()", "Binomial(sm.families.links.Probit())"),
        "ratio": "ratio = my.step * np.exp(slope)",
        "eta": "eta = fit.params.iloc[1:3] @ [1, my.hours_worked]",
    }
    assert sit(course, runner, "passing", {"ann": LOGIT, "bo": slips}) == {
        "ann": {"note": None},
        "bo": {
            "fit": "probit-for-logit",
            "ratio": "k-times-ratio",
            "eta": "intercept-left-out",
            "note": None,
        },
    }


def test_a_zero_inflated_draft_charges_each_slip_once(course, runner, draft):
    draft("visits", "zero_inflated_poisson", "visits ~ hours.worked + class", exposure="years")
    slips = INFLATED | {
        "eta": INFLATED["eta"].replace("b0 + ", ""),
        "likelihood-ratio": "lr, lr_df = fit.llf - small.llf, 1",
    }
    other = INFLATED | {"expected-count": "prediction = 4 * np.exp(eta)"}
    assert sit(course, runner, "visits", {"cy": INFLATED, "di": slips, "ed": other}) == {
        "cy": {"note": None},
        "di": {"eta": "intercept-left-out", "likelihood-ratio": "missing-factor-2", "note": None},
        "ed": {"expected-count": "zeros-not-allowed-for", "note": None},
    }

"""Quantities, as an author states them, and their ids in the shared reference-values.json.

Ids are separated by spaces, one for each entry of a vector or table.
"""

import re

WINE = [
    "fixed_acidity", "volatile_acidity", "residual_sugar", "chlorides", "total_sulfur_dioxide",
    "density", "sulphates", "alcohol",
]  # fmt: skip
SCHOOL = [
    "progress8", "pct_disadvantaged", "pct_absence", "pct_persistent_absence",
    "log(total_pupils)", "pct_prior_high", "school_type[Maintained school]",
]  # fmt: skip
DEFINITIONS = f"""
by_school = "{" + ".join(SCHOOL[:-1])} + school_type"
train, test = "split == 'train'", dict(data="schools", rows="split == 'test'")
ratings = ["Inadequate", "Requires improvement", "Good", "Outstanding"]
intent = ["unlikely", "somewhat likely", "very likely"]
below = "n_below ~ mean_fsm + mean_abs", "local_authorities"
meals = "n_fsm_ever ~ pct_absence", "schools"
sustained = "sustained + not_sustained ~ pct_disadvantaged", "destinations"

loans_lpm = key.linear("default ~ fico", "loans")
study_lpm = key.linear("passed ~ hours", "study_hours")
loans = key.logit("default ~ fico", "loans")
wine = key.logit("good ~ {" + ".join(WINE)}", "red_wine")
study = key.logit("passed ~ hours", "study_hours")
learners = key.logit("passed ~ hours", "ten_learners")
schools_p8 = key.logit("below_good ~ progress8", "schools")
schools_below_good = key.logit("below_good ~ " + by_school, "schools", rows=train)
ologit = key.ordinal("apply ~ pared + public + gpa", "ologit", intent)
schools_ordinal = key.ordinal("ofsted_rating ~ " + by_school, "schools", ratings, rows=train)
hsb = key.multinomial("prog ~ ses + write", "hsbdemo", "academic", reference=dict(ses="low"))
hsb_write = key.multinomial("prog ~ write", "hsbdemo", "academic")
la_poisson = key.poisson(*below, exposure="n_schools")
la_quasi = key.quasipoisson(*below, exposure="n_schools", dispersion="pearson")
la_negbin = key.negative_binomial(*below, exposure="n_schools")
fsm_poisson = key.poisson(*meals, exposure="fsm_roll")
fsm_negbin = key.negative_binomial(*meals, exposure="fsm_roll")
destinations = key.binomial(*sustained)
destinations_quasi = key.quasibinomial(*sustained, dispersion="pearson")
"""
LOGITS = {
    "loans": ["fico"],
    "wine": WINE,
    "study": ["hours"],
    "learners": ["hours"],
    "schools_p8": ["progress8"],
    "schools_below_good": SCHOOL,
}
ORDINALS = {"ologit": ["pared", "public", "gpa"], "schools_ordinal": SCHOOL}
POISSONS = {"la_poisson": ["mean_fsm", "mean_abs"], "fsm_poisson": ["pct_absence"]}
GROUPED = {"destinations": ["pct_disadvantaged"]}


def r_name(term):
    return re.sub(r"[\[\])]", "", re.sub(r"[( ]", "_", term)).lower()


def distributions():
    yield "key.geometric_probability(3, 0.35)", "dist.geometric_3"
    yield "key.distribution_mean('geometric', p=0.35)", "dist.geometric_mean"
    yield "key.distribution_sd('geometric', p=0.35)", "dist.geometric_sd"
    yield "key.sequence_probability(1, 3, 0.35)", "dist.binomial_scenario"
    yield "key.binomial_probability(1, 4, 0.35)", "dist.binomial_1_of_4"
    yield "key.negative_binomial_probability(10, 30, 0.35)", "dist.negbin_10_on_30"
    yield "key.poisson_probability(1, 2)", "dist.poisson_1"
    yield "key.log_odds(probability=0.4)", "dist.logit_0.4"
    yield "key.log_of_mean([1, 10, 100])", "dist.log_mean"
    yield "key.mean_of_logs([1, 10, 100])", "dist.mean_log"


def wald(m, term, name, ratio, r_ratio):
    yield f"key.coefficient({m}, {term})", f"{m}.coef.{name}"
    yield f"key.standard_error({m}, {term})", f"{m}.se.{name}"
    yield f"key.wald_z({m}, {term})", f"{m}.z.{name}"
    yield f"key.wald_p({m}, {term})", f"{m}.p.{name}"
    yield f"key.coefficient_interval({m}, {term})", f"{m}.wald_lo.{name} {m}.wald_hi.{name}"
    yield f"key.{ratio}({m}, {term})", f"{m}.{r_ratio}.{name}"
    interval = "odds_ratio_interval" if r_ratio == "or" else "ratio_interval"
    yield f"key.{interval}({m}, {term})", f"{m}.{r_ratio}_lo.{name} {m}.{r_ratio}_hi.{name}"


def coefficients():
    for m, terms in (LOGITS | ORDINALS | GROUPED).items():
        for term in terms:
            yield from wald(m, repr(term), r_name(term), "odds_ratio", "or")
        yield f"key.odds_ratios({m})", " ".join(f"{m}.or.{r_name(term)}" for term in terms)
    for m, terms in POISSONS.items():
        for term in terms:
            yield from wald(m, repr(term), term, "rate_ratio", "rr")
    for track in ("general", "vocation"):
        for term in ("Intercept", "ses[middle]", "ses[high]", "write"):
            where = f"{term!r}, category={track!r}"
            yield from wald("hsb", where, f"{track}_{r_name(term)}", "relative_risk_ratio", "rrr")
    yield "key.coefficients(loans)", "loans.coef.intercept loans.coef.fico"
    yield "key.odds_ratio(loans, 'fico', per=100)", "loans.or_per.100"
    yield "key.odds_ratio(ologit, 'gpa', per=0.4)", "ologit.or_gpa_0.4"
    yield "key.odds_ratio(destinations, 'pct_disadvantaged', per=10)", "destinations.or_per_10"
    for m, x in (("loans_lpm", "fico"), ("study_lpm", "hours")):
        yield f"key.wald_z({m}, {x!r})", f"{m}.t.{x}"
        yield f"key.wald_p({m}, {x!r})", f"{m}.p.{x}"
        yield f"key.coefficient_interval({m}, {x!r})", f"{m}.ci_lo.{x} {m}.ci_hi.{x}"


def predictions():
    profiles = [("loans", x, f"at=dict(fico={x})") for x in (600, 700, 850)]
    profiles += [("study", x, f"at=dict(hours={x})") for x in (10, 20)]
    profiles += [
        ("wine", f"means_alcohol_{x}", f"at=dict(alcohol={x}), rest='means'") for x in (8, 13)
    ]
    for m, x, at in profiles:
        yield f"key.log_odds({m}, {at})", f"{m}.eta.{x}"
        yield f"key.odds({m}, {at})", f"{m}.odds.{x}"
        yield f"key.probability({m}, {at})", f"{m}.prob.{x}"
        yield f"key.probability_interval({m}, {at})", f"{m}.prob_lo.{x} {m}.prob_hi.{x}"
    yield "key.prediction(loans_lpm, at=dict(fico=825))", "loans_lpm.pred.825"
    yield "key.prediction(study_lpm, at=dict(hours=100))", "study_lpm.pred.100"


def likelihoods():
    for m in (*LOGITS, *ORDINALS, "hsb", *POISSONS, *GROUPED):
        yield f"key.log_likelihood({m})", f"{m}.loglik"
        yield f"key.deviance({m})", f"{m}.deviance"
        yield f"key.deviance({m}, null=True)", f"{m}.deviance_null"
        yield f"key.aic({m})", f"{m}.aic"
        yield f"key.bic({m})", f"{m}.bic"
    for m in (*LOGITS, *ORDINALS, "hsb"):
        yield f"key.log_likelihood({m}, null=True)", f"{m}.loglik_null"
        yield f"key.observations({m})", f"{m}.n"
        yield f"key.parameter_count({m})", f"{m}.k"
        yield f"key.lr_statistic({m})", f"{m}.lr"
        for name in ("lr_df", "lr_p", "mcfadden", "cox_snell", "cox_snell_max", "nagelkerke"):
            yield f"key.{name}({m})", f"{m}.{name}"
    yield "key.lr_statistic(hsb, hsb_write)", "hsb.lr_ses.chi2"
    yield "key.lr_df(hsb, hsb_write)", "hsb.lr_ses.df"
    yield "key.lr_p(hsb, hsb_write)", "hsb.lr_ses.p"


def classification():
    scored = [(m, "in_sample", "") for m in ("loans", "wine", "schools_below_good")]
    for m, rows, where in [*scored, ("schools_below_good", "test", ", **test")]:
        yield f"key.auc({m}{where})", f"{m}.{rows}.auc"
        for cut in (10, 20, 30):
            matrix, r = f"key.confusion_matrix({m}, {cut / 100}{where})", f"{m}.{rows}.t{cut}"
            yield matrix, f"{r}.tn {r}.fp {r}.fn {r}.tp"
            yield f"key.cell({matrix}, 'fn')", f"{r}.fn"
            yield f"key.majority_baseline({matrix})", f"{m}.{rows}.baseline"
            yield f"key.false_positive_rate({matrix})", f"{r}.fpr"
            for name in ("accuracy", "precision", "recall", "f1"):
                yield f"key.{name}({matrix})", f"{r}.{name}"
    rules = {"hl": "10", "hl_g8": "8", "hl_g12": "12", "hl_equal": "10, rule='equal'"}
    for m in ("loans", "wine", "schools_p8", "schools_below_good"):
        for r, rule in rules.items():
            statistic = f"key.hosmer_lemeshow({m}, {rule})"
            df = f"key.hosmer_lemeshow_df({rule.partition(',')[0]})"
            yield statistic, f"{m}.{r}.chi2"
            yield df, f"{m}.{r}.df"
            yield f"key.chi2_p({statistic}, {df})", f"{m}.{r}.p"


def categories():
    for (m, terms), cuts in zip(ORDINALS.items(), ("12", "123"), strict=True):
        yield f"key.cutpoints({m})", " ".join(f"{m}.cutpoint.{j}" for j in cuts)
        yield f"key.brant({m})", f"{m}.brant.all.chi2"
        yield f"key.brant_df({m})", f"{m}.brant.all.df"
        for term, name in zip(terms, map(r_name, terms), strict=True):
            slopes = " ".join(f"{m}.cut{j}.coef.{name}" for j in cuts)
            yield f"key.cut_slopes({m}, {term!r})", slopes
            yield f"key.brant({m}, {term!r})", f"{m}.brant.{name}.chi2"
            yield f"key.brant_df({m}, {term!r})", f"{m}.brant.{name}.df"
    for x in (0, 1):
        at, r = f"ologit, at=dict(pared={x}, public=0, gpa=3)", f"ologit.prob.pared{x}"
        yield f"key.linear_predictor({at})", f"ologit.eta.pared{x}"
        yield f"key.cumulative_probabilities({at})", f"ologit.cum.pared{x}.1 ologit.cum.pared{x}.2"
        yield (
            f"key.category_probabilities({at})",
            f"{r}.unlikely {r}.somewhat_likely {r}.very_likely",
        )
    yield "key.category_accuracy(schools_ordinal, **test)", "schools_ordinal.test.accuracy"
    yield "key.category_accuracy(schools_ordinal, 1, **test)", "schools_ordinal.test.within_one"
    for x in (35, 52.775, 65):
        at, r = f"hsb, at=dict(ses='middle', write={x})", f"hsb.prob.write{x}"
        yield f"key.softmax({at})", f"{r}.academic {r}.general {r}.vocation"
        yield f"key.linear_predictor({at}, category='general')", f"hsb.eta.write{x}.general"
    yield "key.contrast(hsb, 'write', 'vocation', 'general')", "hsb.vocation_vs_general.write"


def counts():
    for m, terms in (POISSONS | GROUPED).items():
        yield f"key.residual_df({m})", f"{m}.df_resid"
        for method in ("pearson", "deviance"):
            yield f"key.dispersion({m}, method={method!r})", f"{m}.dispersion_{method}"
        yield f"key.quasi_se({m}, {terms[0]!r}, method='pearson')", f"{m}.quasi_se.{terms[0]}"
    yield "key.standard_error(la_quasi, 'mean_abs')", "la_poisson.quasi_se.mean_abs"
    yield "key.standard_error(destinations_quasi, 'Intercept')", "destinations.quasi_se.intercept"
    bury = "at=dict(mean_fsm=22.75, mean_abs=9.1583), exposure=12"
    yield f"key.expected_count(la_poisson, {bury})", "la_poisson.expected.bury"
    for m, term in (("la_negbin", "mean_abs"), ("fsm_negbin", "pct_absence")):
        yield f"key.rate_ratio({m}, {term!r})", f"{m}.rr.{term}"
        yield f"key.standard_error({m}, {term!r})", f"{m}.se_joint.{term}"
        for name in ("alpha", "theta", "aic"):
            yield f"key.{name}({m})", f"{m}.{name}"
    yield "key.lr_statistic(la_negbin, la_poisson)", "la_negbin.lr_vs_poisson.chi2"


GROUPS = {
    group.__name__: dict(group())
    for group in (
        distributions,
        coefficients,
        predictions,
        likelihoods,
        classification,
        categories,
        counts,
    )
}

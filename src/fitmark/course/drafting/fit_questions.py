"""Questions that describe the outcome, fit the model and compare it with a smaller one."""

from collections.abc import Iterator

from fitmark.course.drafting.exercise import DraftSection, Exercise
from fitmark.course.drafting.quoting import literal, span
from fitmark.course.drafting.study import Study
from fitmark.models import formula
from fitmark.models.links import LOGIT, PROBIT

# How statsmodels states each family, and what the students must import for it.
_TRUNCATED = "from statsmodels.discrete.truncated_model import "
CALLS = {
    "linear": ("smf.ols({})", ""),
    "binomial": ("smf.glm({}, family=sm.families.Binomial({link}))", ""),
    "conditional_logit": (
        "ConditionalLogit({})",
        "from statsmodels.discrete.conditional_models import ConditionalLogit",
    ),
    "ordinal": (
        "OrderedModel.from_formula({}, distr={distr})",
        "from statsmodels.miscmodels.ordinal_model import OrderedModel",
    ),
    "multinomial": ("smf.mnlogit({})", ""),
    "poisson": ("smf.glm({}, family=sm.families.Poisson())", ""),
    "negative_binomial": ("smf.negativebinomial({})", ""),
    "truncated_poisson": ("TruncatedLFPoisson.from_formula({})", _TRUNCATED + "TruncatedLFPoisson"),
    "truncated_negative_binomial": (
        "TruncatedLFNegativeBinomialP.from_formula({})",
        _TRUNCATED + "TruncatedLFNegativeBinomialP",
    ),
    "zero_inflated_poisson": ("sm.ZeroInflatedPoisson.from_formula({}, exog_infl=zeros)", ""),
    "zero_inflated_negative_binomial": (
        "sm.ZeroInflatedNegativeBinomialP.from_formula({}, exog_infl=zeros)",
        "",
    ),
    "hurdle_poisson": ("HurdleCountModel.from_formula({})", _TRUNCATED + "HurdleCountModel"),
    "hurdle_negative_binomial": (
        'HurdleCountModel.from_formula({}, dist="negbin")',
        _TRUNCATED + "HurdleCountModel",
    ),
}
_NAME_THE_TERMS = (
    "model.model1.exog_names[:] = model.model2.exog_names[: model.k_exog] = model.exog_names"
)
_RARE = 30


def optimisers(study: Study) -> list[str]:
    """The arguments of `fit` to try. Which reaches the maximum depends on the data."""
    family = study.family
    if family.glm and not family.has_alpha:
        return [""]
    ways = [family.optimiser, 'method="bfgs", maxiter=1000, gtol=1e-8']
    if family.has_alpha and not (family.glm or family.zero_prefix):
        # Newton's method does best from an alpha that is a little too small.
        ways.insert(1, ways[0].replace("0.1]", f"{0.7 * study.fit.need('alpha'):.1g}]"))
    if not family.zero_prefix.startswith("zm"):
        rough = 'start_params=model.fit(method="nm", maxiter=5000).params'
        ways += [f"{rough}, {way}" for way in ('method="newton"', ways[1])]
    return ways


def _fitting(study: Study, variable: str, optimiser: str, right_side: str = "") -> str:
    family, link, request = study.family, study.link, study.request
    call, lines, outcome = CALLS[family][0], [], study.outcome
    right_side = right_side or study.right_side
    arguments = f"{literal(study.formula(right_side))}, data=data"
    if family.binary and family.glm and link in (LOGIT, PROBIT) and not study.model.grouped:
        call = f"smf.{link}({{}})"
    if family.categorical:
        codes = ".codes" * family.has_equations
        lines += [f'ranked = pd.Categorical(data["{outcome}"], categories, ordered=True){codes}']
        arguments += f".assign({outcome}=ranked)"
    if family.has_strata:
        lines += [f'X = patsy.dmatrix({literal(right_side)}, data, return_type="dataframe")']
        arguments = (
            f'data["{outcome}"], X.drop(columns="Intercept"), groups=data["{request.groups}"]'
        )
    if "zeros" in call:
        lines += [
            f'zeros = patsy.dmatrix({literal(study.zero_side)}, data, return_type="dataframe")'
        ]
    if request.exposure:
        arguments += f', exposure=data["{request.exposure}"]'
    glm_link = "" if link is LOGIT else f"sm.families.links.{link.glm}()"
    lines += [f"model = {call.format(arguments, link=glm_link, distr=link.distr)}"]
    lines += [_NAME_THE_TERMS] * (family.zero_prefix == "zm_")
    if study.model.dispersions:
        lines += ["unscaled = model.fit()"]
        optimiser = "scale=unscaled.pearson_chi2 / unscaled.df_resid"
    return "\n".join([*lines, f"{variable} = model.fit({optimiser})"])


def _description(study: Study) -> Exercise:
    name, outcome = literal(study.name), study.outcome
    column, shown = f'data["{outcome}"]', span(outcome)
    if study.model.grouped:
        trials = " + ".join(study.outcomes)
        return Exercise(
            "overall-share",
            "The overall share",
            f"Taking all your rows together, what proportion of the trials count towards {shown}? "
            "Store it as `share`.",
            f'share = {column}.sum() / ({column} + data["{study.outcomes[1]}"]).sum()',
            {"share": f'key.ratio(key.mean({name}, "{outcome}"), key.mean({name}, "{trials}"))'},
        )
    if study.family.has_strata:
        return Exercise(
            "events",
            "How many events?",
            f"In how many rows is {shown} equal to 1? Store that whole number as `events`.",
            f"events = {column}.sum()",
            {"events": f'key.count({name}, "{outcome} == 1")'},
        )
    if study.family.binary or study.categories:
        level = study.table[outcome].mode()[0] if study.categories else 1
        return Exercise(
            "share",
            "How common is it?",
            f"In what proportion of your rows is {shown} equal to {span(level)}? Store it as "
            "`share`.",
            f"share = ({column} == {literal(level)}).mean()",
            {"share": f"key.proportion({name}, {literal(f'{outcome} == {literal(level)}')})"},
        )
    return Exercise(
        "mean-and-variance",
        "The outcome on its own",
        f"Store the mean of {shown} in your rows as `outcome_mean`, and its variance as "
        "`outcome_variance`."
        + " In a Poisson distribution the two are equal."
        * study.family.counts,
        f"outcome_mean = {column}.mean()\noutcome_variance = {column}.var()",
        {f"outcome_{each}": f'key.{each}({name}, "{outcome}")' for each in ("mean", "variance")},
    )


def _lesson(study: Study) -> str:
    family, link, outcome = study.family, study.link, span(study.outcome)
    eta = r"\eta = " + "b_0 + " * family.has_intercept + r"b_1 x_1 + b_2 x_2 + \dots"
    if family.has_equations:
        words = f"Each category $j$ has its own equation against {span(study.categories[0])}"
        eta = r"\ln \frac{P(j)}{P(\text{baseline})} = \eta_j = b_{0j} + b_{1j} x_1 + \dots"
    elif family.has_cutpoints:
        words = r"Every cut between categories has its own cutpoint $c_j$, and all share one $\eta$"
        eta = r"P(Y \le j)".join(link.maths.rsplit("P", 1)) + rf" = c_j - \eta, \qquad {eta}"
    elif family.has_strata:
        words = (
            f"Rows are compared only within their own set of {span(study.request.groups)}. Each "
            f"set's intercept drops out, and what is left of the log-odds that {study.event} is"
        )
    elif family.has_scale:
        words = f"The model takes {study.predicted} to be"
    elif family.binary:
        words = f"Write $P$ for {study.predicted}. On the {link.scale} scale, the model is"
        eta = (r"\ln \frac{P}{1 - P}" if link is LOGIT else link.maths) + f" = {eta}"
    else:
        words = rf"Write $\mu$ for {study.predicted}"
        if not family.glm:
            words = rf"Behind {outcome} lies a {family.base.words} count with mean $\mu$"
            words += {
                "": ", which is seen only when it is above 0",
                "inflate_": ". With probability $p$, a row is an *excess zero* instead",
                "zm_": ". With probability $p$ a row clears the *hurdle*, and takes that count "
                "with its zeros ruled out. Otherwise it is 0",
            }[family.zero_prefix]
        words += r". The count's variance is $\mu + \alpha\mu^2$" * family.has_alpha
        exposure = study.request.exposure
        words += (
            f". With {span(exposure)} as the exposure $t$, the model is"
            if exposure
            else ". The model is"
        )
        eta = (r"\ln (\mu / t)" if exposure else r"\ln \mu") + f" = {eta}"
    return f"## The model\n\n{words}{':' * (not words.endswith((' is', ' be')))}\n\n$${eta}$$"


def opening(study: Study) -> DraftSection:
    return DraftSection("", [_description(study)])


def the_fit(study: Study, optimiser: str) -> DraftSection:
    family, request = study.family, study.request
    terms = []
    if family.has_cutpoints:
        terms.append("The list `categories` gives the order, from lowest to highest.")
    if family.has_equations:
        terms.append(f"Make {span(study.categories[0])}, the first of `categories`, the baseline.")
    if request.exposure:
        terms.append(f"Take {span(request.exposure)} as the exposure.")
    if request.groups:
        terms.append(f"The sets are given by {span(request.groups)}.")
    if family.zero_prefix == "inflate_":
        side = span(study.zero_side) if request.inflation else "an intercept alone"
        terms.append(f"Model the excess zeros by a logit on {side}.")
    if family.zero_prefix == "zm_":
        terms.append("Give the hurdle the same terms, and statsmodels' own link for it.")
    if study.model.dispersions:
        terms.append(
            "Estimate the dispersion as Pearson's χ² over the residual degrees of freedom, and "
            "pass that number to `.fit()` as `scale=`."
        )
    call = CALLS[family][0].partition("(")[0].removesuffix(".from_formula")
    advice = f"In statsmodels, use {family.call(study.reference.setup)}."
    if optimiser:
        how = f" with `distr={study.link.distr}`" * family.has_cutpoints
        how += ' with `dist="negbin"`' * ("negbin" in CALLS[family][0])
        advice = f"Use `{call}`{how}, and fit it with `{optimiser}` so that it converges."
        advice += " Here `model` is the model before it is fitted." * ("model." in optimiser)
    if family.zero_prefix == "zm_":
        advice += f" It calls the terms x1, x2 and so on, unless you run `{_NAME_THE_TERMS}` first."
    rare = {
        name: study.table[name].nunique()
        for name in study.factors
        if study.table[name].value_counts().min() < _RARE
    }
    whole = " and ".join(f'rows["{name}"].nunique() == {count}' for name, count in rare.items())
    fit = Exercise(
        "fit",
        "Fit the model",
        f"Fit {study.reference.setup.title} with the formula {span(study.formula())} to all your "
        f"rows. {' '.join([*terms, advice])} Store the fitted model, as `.fit()` returns it, in "
        "`fit`, and have a look at its summary.",
        _fitting(study, "fit", optimiser) + "\nfit.params",
        {"fit": study.key()},
        check='check.model("fit")',
        require=whole
        and f'key.require(lambda rows: {whole}, "a level is missing", '
        f"rows=key.data({literal(study.name)}))",
        points=2,
    )
    return DraftSection(_lesson(study), [fit])


def _spread(study: Study) -> Iterator[Exercise]:
    family = study.family
    if family.has_scale:
        yield Exercise(
            "r-squared",
            "How much is explained?",
            f"What proportion of the variation in {span(study.outcome)} does `fit` explain? Store "
            "$R^2$ as `r2`.",
            "r2 = fit.rsquared",
            {"r2": 'key.r_squared("fit")'},
        )
    elif family.has_alpha:
        yield Exercise(
            "alpha",
            "The extra spread",
            r"Store your estimate of $\alpha$ as `alpha`. At 0, the count would be Poisson.",
            'alpha = fit.params["alpha"]',
            {"alpha": 'key.alpha("fit")'},
        )
    elif family.glm and (family.counts or study.model.grouped):
        yield Exercise(
            "dispersion",
            "The spread about the fit",
            "Estimate the dispersion from Pearson's χ² for `fit`, and store it as `phi`. Keep six "
            "significant digits or more, also in your working. It is near 1 when the data vary as "
            f"much as a {family.words} distribution allows.",
            "phi = fit.pearson_chi2 / fit.df_resid",
            {"phi": 'key.dispersion("fit", method="pearson"), digits=6, from_summary=False'},
        )
    if not study.has_dispersion:
        yield Exercise(
            "aic",
            "Fit against size",
            "Find the AIC of `fit`, counting every parameter that it estimates. Store it as `aic`.",
            "aic = -2 * fit.llf + 2 * fit.params.size",
            {"aic": 'key.aic("fit")'},
        )


def comparisons(study: Study, optimiser: str) -> Iterator[DraftSection]:
    """One for each term that can be left out, from the last."""
    lesson = "## How good is the model?"
    terms = formula.parse(study.formula())[1]
    slopes = [term for term in terms if term]
    for term in reversed(slopes if len(slopes) > 1 and not study.model.dispersions else []):
        if any(set(term) < set(other) for other in slopes):
            continue
        rest = [":".join(other) for other in slopes if other != term]
        side = " + ".join(["0"] * (() not in terms) + rest)
        names = span(":".join(term))
        small = Exercise(
            "smaller-fit",
            "A smaller model",
            f"Fit the model again without {names}, so that its formula is "
            f"{span(study.formula(side))}. Change nothing else, and store it as `small`.",
            _fitting(study, "small", optimiser, side),
            {"small": study.key(side)},
            check='check.model("small")',
        )
        yield DraftSection(lesson, [*_spread(study), small, *_tests(study, names)])
    yield DraftSection(lesson, list(_spread(study)))


def _tests(study: Study, names: str) -> Iterator[Exercise]:
    if study.family.has_scale:
        yield Exercise(
            "f-test",
            "Is the larger model better?",
            f"Compare `small` with `fit` to test whether {names} is needed. Store the $F$ "
            "statistic as `f_value`.",
            "f_value = fit.compare_f_test(small)[0]",
            {"f_value": 'key.f_statistic("fit", "small")'},
        )
        return
    yield Exercise(
        "likelihood-ratio",
        "Is the larger model better?",
        f"Compare `small` with `fit` to test whether {names} is needed. Store the likelihood-ratio "
        "statistic as `lr`, and its degrees of freedom as `lr_df`.",
        "lr = 2 * (fit.llf - small.llf)\nlr_df = fit.params.size - small.params.size",
        {"lr": 'key.lr_statistic("fit", "small")', "lr_df": 'key.lr_df("fit", "small")'},
        points=2,
    )
    yield Exercise(
        "likelihood-ratio-p",
        "The p-value of the test",
        "Refer `lr` to the χ² distribution on `lr_df` degrees of freedom, and store the p-value as "
        "`lr_p`.",
        "lr_p = stats.chi2.sf(lr, lr_df)",
        {"lr_p": 'key.chi2_p("lr", "lr_df")'},
        optional=True,
    )

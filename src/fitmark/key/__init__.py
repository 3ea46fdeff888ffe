"""What an author imports to write a key. docs/quantities.md is the reference."""

from fitmark.key import plot as plot
from fitmark.key.custom import answer, either, entry, quantity
from fitmark.key.fitted_models import (
    binomial,
    conditional_logit,
    hurdle_negative_binomial,
    hurdle_poisson,
    linear,
    logit,
    multinomial,
    negative_binomial,
    ordinal,
    poisson,
    probit,
    quasibinomial,
    quasipoisson,
    truncated_negative_binomial,
    truncated_poisson,
    zero_inflated_negative_binomial,
    zero_inflated_poisson,
)
from fitmark.key.multiple_choice import choice, choices, label
from fitmark.key.own_models import own_model
from fitmark.key.quantities.calls import with_advice as _with_advice
from fitmark.key.quantities.classification import (
    accuracy,
    cell,
    confusion_matrix,
    cost,
    cost_threshold,
    f1,
    false_positive_rate,
    majority_baseline,
    precision,
    recall,
    specificity,
)
from fitmark.key.quantities.combinations import linear_combination
from fitmark.key.quantities.contingency import (
    association,
    association_interval,
    cell_residuals,
    chi_square,
    chi_square_df,
    chi_square_p,
    expected_frequencies,
    fisher_p,
    g_square,
    mcnemar,
)
from fitmark.key.quantities.counts import (
    count_probability,
    expected_count,
    expected_zeros,
    log_of_mean,
    mean_of_logs,
    pearson_residual,
    zero_part_probability,
)
from fitmark.key.quantities.descriptive import (
    column,
    count,
    crosstab,
    data,
    fitted_values,
    mean,
    proportion,
    variance,
)
from fitmark.key.quantities.diagnostics import (
    cooks_distances,
    deviance_residuals,
    leverages,
    pearson_residuals,
    standardized_residuals,
)
from fitmark.key.quantities.distributions import (
    binomial_probability,
    distribution_mean,
    distribution_sd,
    distribution_variance,
    geometric_probability,
    negative_binomial_probability,
    poisson_probability,
    sequence_probability,
)
from fitmark.key.quantities.estimates import coefficient, coefficients, contrast, standard_error
from fitmark.key.quantities.intervals import (
    coefficient_interval,
    count_interval,
    interval,
    log_odds_se,
    odds_ratio_interval,
    probability_interval,
    ratio_interval,
)
from fitmark.key.quantities.joint_tests import (
    f_p,
    f_statistic,
    joint_wald,
    joint_wald_df,
    joint_wald_p,
    vuong,
)
from fitmark.key.quantities.likelihood import (
    aic,
    bic,
    deviance,
    log_likelihood,
    observations,
    parameter_count,
    residual_df,
)
from fitmark.key.quantities.likelihood_ratio import chi2_p, lr_df, lr_p, lr_statistic
from fitmark.key.quantities.linear_predictor import linear_predictor
from fitmark.key.quantities.marginal_effects import average_prediction, marginal_effect
from fitmark.key.quantities.multinomial import softmax
from fitmark.key.quantities.ordinal import (
    brant,
    brant_df,
    category_probabilities,
    cumulative_probabilities,
    cut_slopes,
    cutpoints,
)
from fitmark.key.quantities.overdispersion import (
    alpha,
    dispersion,
    negative_binomial_variance,
    pearson_chi2,
    quasi_se,
    theta,
)
from fitmark.key.quantities.pseudo_r2 import (
    cox_snell,
    cox_snell_max,
    events_per_coefficient,
    mcfadden,
    nagelkerke,
    r_squared,
)
from fitmark.key.quantities.ratios import (
    hazard_ratio,
    odds_ratio,
    odds_ratios,
    percent_change,
    rate_ratio,
    ratio_per_doubling,
    relative_risk_ratio,
)
from fitmark.key.quantities.rescaled import (
    slope_at_probability,
    standardized_coefficient,
    turning_point,
)
from fitmark.key.quantities.scales import (
    crossing,
    difference,
    log_odds,
    odds,
    odds_ratio_between,
    prediction,
    probability,
    ratio,
    risk_ratio,
)
from fitmark.key.quantities.scoring import (
    auc,
    brier_score,
    category_accuracy,
    hosmer_lemeshow,
    hosmer_lemeshow_df,
)
from fitmark.key.quantities.stratified import (
    breslow_day,
    mantel_haenszel,
    mantel_haenszel_interval,
    mantel_haenszel_odds_ratio,
)
from fitmark.key.quantities.wald_tests import wald_chi2, wald_p, wald_z
from fitmark.key.statements import expect, require
from fitmark.key.step import mistake, vector
from fitmark.models.published import (
    published_linear,
    published_logit,
    published_multinomial,
    published_negative_binomial,
    published_ordinal,
    published_poisson,
    published_probit,
)

__all__ = [
    "accuracy", "aic", "alpha", "answer", "association", "association_interval", "auc",
    "average_prediction", "bic", "binomial", "binomial_probability", "brant", "brant_df",
    "breslow_day", "brier_score", "category_accuracy", "category_probabilities", "cell",
    "cell_residuals", "chi2_p", "chi_square", "chi_square_df", "chi_square_p", "choice", "choices",
    "coefficient", "coefficient_interval", "coefficients", "column", "conditional_logit",
    "confusion_matrix", "contrast", "cooks_distances", "cost", "cost_threshold", "count",
    "count_interval", "count_probability", "cox_snell", "cox_snell_max", "crossing", "crosstab",
    "cumulative_probabilities", "cut_slopes", "cutpoints", "data", "deviance", "deviance_residuals",
    "difference", "dispersion", "distribution_mean", "distribution_sd", "distribution_variance",
    "either", "entry", "events_per_coefficient", "expect", "expected_count", "expected_frequencies",
    "expected_zeros", "f1", "f_p", "f_statistic", "false_positive_rate", "fisher_p",
    "fitted_values", "g_square", "geometric_probability", "hazard_ratio", "hosmer_lemeshow",
    "hosmer_lemeshow_df", "hurdle_negative_binomial", "hurdle_poisson", "interval", "joint_wald",
    "joint_wald_df", "joint_wald_p", "label", "leverages", "linear", "linear_combination",
    "linear_predictor", "log_likelihood", "log_odds", "log_odds_se", "log_of_mean", "logit",
    "lr_df", "lr_p", "lr_statistic", "majority_baseline", "mantel_haenszel",
    "mantel_haenszel_interval", "mantel_haenszel_odds_ratio", "marginal_effect", "mcfadden",
    "mcnemar", "mean", "mean_of_logs", "mistake", "multinomial", "nagelkerke", "negative_binomial",
    "negative_binomial_probability", "negative_binomial_variance", "observations", "odds",
    "odds_ratio", "odds_ratio_between", "odds_ratio_interval", "odds_ratios", "ordinal",
    "own_model",
    "parameter_count", "pearson_chi2", "pearson_residual", "pearson_residuals", "percent_change",
    "poisson", "poisson_probability", "precision", "prediction", "probability",
    "probability_interval", "probit", "proportion", "published_linear", "published_logit",
    "published_multinomial", "published_negative_binomial", "published_ordinal",
    "published_poisson", "published_probit", "quantity", "quasi_se", "quasibinomial",
    "quasipoisson", "r_squared", "rate_ratio", "ratio", "ratio_interval", "ratio_per_doubling",
    "recall", "relative_risk_ratio", "require", "residual_df", "risk_ratio", "sequence_probability",
    "slope_at_probability", "softmax", "specificity", "standard_error", "standardized_coefficient",
    "standardized_residuals", "theta", "truncated_negative_binomial", "truncated_poisson",
    "turning_point", "variance", "vector", "vuong", "wald_chi2", "wald_p", "wald_z",
    "zero_inflated_negative_binomial", "zero_inflated_poisson", "zero_part_probability",
]  # fmt: skip

globals().update({name: _with_advice(name, globals()[name]) for name in __all__})

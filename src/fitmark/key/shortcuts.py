"""Library names that hand a student a result which a by-hand question asks them to work out."""

PREDICTION = frozenset(
    {
        "predict", "get_prediction", "fittedvalues", "predict_proba", "predict_log_proba",
        "decision_function", "predict_prob", "pred_table", "linpred", "lin_pred",
    }
)  # fmt: skip
CUTPOINTS = frozenset({"transform_threshold_params"})
LR_TEST = frozenset({"llr", "llr_pvalue", "compare_lr_test"})
WALD = frozenset({"tvalues", "pvalues", "t_test", "wald_test", "wald_test_terms"})
INTERVAL = frozenset({"conf_int"})
PSEUDO_R2 = frozenset({"prsquared", "pseudo_rsquared"})
CRITERIA = frozenset({"aic", "bic", "bic_llf", "info_criteria"})
SCORES = frozenset(
    {
        "accuracy_score", "precision_score", "recall_score", "f1_score", "classification_report",
        "precision_recall_fscore_support",
    }
)  # fmt: skip

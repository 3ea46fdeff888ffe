"""Confusion matrices, AUC and Hosmer-Lemeshow, on fitted rows, held-out rows and tied rows."""

FILES = {
    "loans": "04-classification/data/loans.csv",
    "wines": "03-inference-and-fit/data/wines.csv",
}
DEFINITIONS = """
risk = key.logit("default ~ int_rate + inquiries + utilisation", "loans", rows="split == 'train'")
tied = key.logit("good ~ alcohol", "wines")
test = dict(data="loans", rows="split == 'test'")
"""
MEASURES = (
    "accuracy", "precision", "recall", "specificity", "false_positive_rate", "f1",
    "majority_baseline",
)  # fmt: skip


def scored(name, rows, threshold=""):
    matrix = f"key.confusion_matrix({rows}{threshold})"
    cases = {
        "matrix": matrix,
        **{cell: f"key.cell({matrix}, {cell!r})" for cell in ("tn", "fp", "fn", "tp")},
        **{measure: f"key.{measure}({matrix})" for measure in MEASURES},
        "cost": f"key.cost({matrix}, false_negative=9, false_positive=2)",
        "auc": f"key.auc({rows})",
        "hl": f"key.hosmer_lemeshow({rows})",
        "hl_p": f"key.chi2_p(key.hosmer_lemeshow({rows}), key.hosmer_lemeshow_df())",
        "hl_8": f"key.hosmer_lemeshow({rows}, groups=8)",
        "hl_equal": f"key.hosmer_lemeshow({rows}, rule='equal')",
        "hl_equal_12": f"key.hosmer_lemeshow({rows}, groups=12, rule='equal')",
    }
    return {f"{name}.{figure}": case for figure, case in cases.items()}


CASES = {
    **scored("train", "risk", ", threshold=0.1"),
    **scored("test", "risk, **test", ", threshold=0.15"),
    **scored("tied", "tied"),
    "hl_df_12": "key.hosmer_lemeshow_df(12)",
}

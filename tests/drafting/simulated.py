"""One simulated survey, with an outcome for every family and the names that people really use."""

import numpy as np
import pandas as pd

TOWNS = ['Ayr "north"', "Bath | $5 to $9", "Côte <b>d'Or</b> [x]"]


def survey(size=300):
    luck = np.random.default_rng(4)
    hours, town = luck.uniform(0, 20, size).round(1), luck.integers(0, 3, size)
    eta = 0.16 * (hours - 10) + 0.5 * (town - 1)
    latent, mean = eta + luck.logistic(size=size), np.exp(1 + eta / 2)
    kept = luck.random(size) > 0.3
    trials = luck.integers(5, 30, size)
    return pd.DataFrame(
        {
            "hours.worked": hours,
            "home town": np.array(TOWNS)[town],
            "class": luck.random(size) < 0.5,
            "income": (4e4 + 1e4 * (eta + luck.normal(size=size))).round(),
            "passed": np.where(latent > 0, "yes", "no"),
            "grade": np.array(["low", "middle", "high"])[np.digitize(latent, [-0.8, 0.9])],
            "score": (50 + 5 * latent).round(1),
            "visits": luck.negative_binomial(3, 3 / (3 + mean)) * kept,
            "years": luck.integers(2, 6, size),
            "n": trials,
            "hits": luck.binomial(trials, 1 / (1 + np.exp(-eta - luck.normal(0, 0.5, size)))),
            "set": np.arange(size) // 3,
            "chosen": (latent.reshape(-1, 3).argmax(1)[:, None] == range(3)).ravel(),
        }
    )

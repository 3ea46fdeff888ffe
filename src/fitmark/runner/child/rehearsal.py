"""Cells that the template runs on made-up data, so that no student pays for a first use."""

CELLS = (
    """
import numpy as np, pandas as pd, matplotlib.pyplot as plt, io
import statsmodels.api as sm, statsmodels.formula.api as smf
from statsmodels.miscmodels.ordinal_model import OrderedModel
from scipy import stats
from IPython.display import Markdown
rows = "".join(f"{i % 2},{i % 3},{i * 7 % 11 / 3},{'abcde'[i % 5]}\\n" for i in range(30))
table = pd.read_csv(io.StringIO("y,k,x,g\\n" + rows))
display(Markdown("text"), table.describe(), pd.crosstab(table.y, table.g), table.g.value_counts())
print(table.groupby("g").x.agg(["mean", "size"]), pd.get_dummies(table), np.arange(3.0))
table.head()
""",
    """
fits = [
    smf.ols("y ~ x", table).fit(),
    smf.logit("y ~ np.log(x + 1) + C(g)", table).fit(),
    smf.glm("k ~ x", table, family=sm.families.Poisson()).fit(),
    smf.mnlogit("k ~ x", table).fit(),
    OrderedModel(table.k, table[["x"]], distr="logit").fit(method="bfgs"),
]
fit = fits[1]
fit.predict(table), stats.chi2.sf(1, 1), stats.norm.ppf(0.9), stats.poisson.pmf(1, 1)
fit.summary()
""",
    """
table.plot(x="x", y="k")
plt.scatter(table.x, table.y, label="y")
plt.xlabel("x"), plt.title("title"), plt.legend();
""",
    "a_name_that_is_not_defined",
)
MODELS = "fits"

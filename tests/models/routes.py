"""Students' code for each model in `classroom.SPECS`: valid routes, and named mistakes."""

DUMMIES = "X = pd.get_dummies(d[['score', 'age', 'region']], drop_first=True, dtype=float); "
ORDERED = "d['g'] = pd.Categorical(d.grade, GRADES, ordered=True); "
SLOPES = "X = pd.get_dummies(d[['score', 'region']], drop_first=True, dtype=float); "
MODES = "X = pd.get_dummies(d[['age', 'region']], drop_first=True, dtype=float); "
CAR_FIRST = "d['m'] = d['mode'].map({'car': 0, 'walk': 1, 'bus': 2}); "
RATE = "smf.glm('claims ~ age', d, family=Poisson(), exposure=d['size'])"
ALPHA = "a = smf.negativebinomial('claims ~ age', d, exposure=d['size']).fit().params['alpha']; "
NB_GLM = (
    "smf.glm('claims ~ age', d, exposure=d['size'], family=sm.families.NegativeBinomial({})).fit()"
)
PAIRS = "smf.glm('wins + losses ~ age', d, family=Binomial())"
SHARES = "smf.glm('I(wins / size) ~ age', d, family=Binomial(), {})"
NEWTON = ".fit(method='newton')"
LINKED = "smf.glm('y ~ age', d, family=Binomial(sm.families.links.{}())).fit()"
BY_AGE = ORDERED + "OrderedModel(d.g, d[['age']], distr={})" + NEWTON
CLUSTERS = "smf.logit('y ~ age', d).fit(cov_type='cluster', cov_kwds={{'groups': d.{}}})"
COPIES = "e = d.loc[d.index.repeat(d.copies)].reset_index(); "
AGE = "X = sm.add_constant(d.age); Z = sm.add_constant(d.owner); "
BFGS = ".fit(method='bfgs', maxiter=1000)"
ZIP = AGE + "sm.ZeroInflatedPoisson(d.visits, X, {})" + BFGS
ABOVE = AGE + "up = d.visits > 0; counts = TruncatedLFPoisson(d.visits[up], X[up])" + NEWTON + "; "
IN_SETS = MODES + "ConditionalLogit({}, X, groups=d.{}).fit()"

VALID = {
    "probit": ["smf.probit('y ~ age', d).fit()", LINKED.format("Probit")],
    "cloglog": [LINKED.format("CLogLog")],
    "ordered probit": [BY_AGE.format("'probit'"), BY_AGE.format("stats.norm")],
    "ordered cloglog": [BY_AGE.format("stats.gumbel_l")],
    "robust": [
        RATE + ".fit(cov_type='HC1')",
        "smf.poisson('claims ~ center(age)', d, exposure=d['size']).fit(cov_type='HC0')",
    ],
    "robust line": [
        "smf.ols('y ~ age', d).fit(cov_type='HC3')",
        "smf.ols('y ~ age', d).fit().get_robustcov_results('HC3')",
    ],
    "clustered": [
        CLUSTERS.format("school"),
        "smf.glm('y ~ age', d, family=Binomial())"
        ".fit(cov_type='cluster', cov_kwds={'groups': d.school})",
    ],
    "weighted": [
        "smf.glm('y ~ age', d, family=Binomial(), freq_weights=d.copies).fit()",
        "smf.glm('y ~ age', d, family=Binomial(), var_weights=d.copies).fit()",
        COPIES + "smf.logit('y ~ age', e).fit()",
        "plain_logit().fit(d[['age']], d.y, sample_weight=d.copies)",
    ],
    "weighted line": [
        "smf.wls('y ~ age', d, weights=d.income).fit()",
        "smf.wls('y ~ age', d, weights=d.income / d.income.sum()).fit()",
    ],
    "weighted order": [ORDERED + COPIES + "OrderedModel(e.g, e[['age']], distr='logit')" + NEWTON],
    "spline": [
        "smf.logit('y ~ bs(age, df=4) + owner', d).fit()",
        "k = d.age.median(); "
        "smf.logit('y ~ owner + age + I(age**2) + I(age**3) + I((age - k).clip(0)**3)', d).fit()",
    ],
    "zip": [
        ZIP.format("exog_infl=Z"),
        AGE
        + "sm.ZeroInflatedPoisson(d.visits.values, X.values / [1, 10], Z.values[:, ::-1])"
        + BFGS,
        AGE + "sm.ZeroInflatedPoisson.from_formula('visits ~ age', d, exog_infl=Z)" + BFGS,
    ],
    "zinb": [AGE + "sm.ZeroInflatedNegativeBinomialP(d.visits, X, exog_infl=Z)" + BFGS],
    "hurdle": [
        AGE + "HurdleCountModel(d.visits, X)" + NEWTON,
        ABOVE + "[sm.GLM(up, X, Binomial(sm.families.links.CLogLog())).fit(), counts]",
    ],
    "hurdle negbin": [AGE + "HurdleCountModel(d.visits, X / [1, 50], dist='negbin')" + BFGS],
    "logit hurdle": [
        ABOVE + "(sm.Logit(up, Z).fit(), counts)",
        AGE + "{'counts': TruncatedLFPoisson(d.visits, X)" + NEWTON + ", "
        "'zeros': smf.logit('I(1 * (visits > 0)) ~ owner', d).fit()}",
    ],
    "truncated": [ABOVE + "counts", AGE + "TruncatedLFPoisson(d.visits, X)" + NEWTON],
    "conditional": [
        IN_SETS.format("d.y", "matched"),
        'ConditionalLogit.from_formula(\'y ~ 0 + age + I(1 * (region == "west")) '
        "+ I(1 * (region == \"east\"))', d, groups='matched').fit()",
        "d = d[d.groupby('matched').y.transform('std') > 0]; " + IN_SETS.format("d.y", "matched"),
    ],
    "simple": [
        "smf.logit('y ~ score', d).fit()",
        "smf.logit('y ~ score', d).fit(method='bfgs', maxiter=500)",
        "smf.logit('y ~ score', d).fit(cov_type='HC1')",
        "smf.logit('y ~ I(score / 100)', d).fit()",
        "smf.logit('y ~ I(700 - score)', d).fit()",
        "smf.logit('y ~ standardize(score)', d.sample(frac=1, random_state=1)).fit()",
        "smf.glm('y ~ score', d, family=Binomial()).fit()",
        "sm.Logit(d.y.values, np.c_[d.score, np.ones(len(d))]).fit()",
        "sm.Logit(d.y == 1, sm.add_constant(d.score.astype('float32'))).fit()",
        "sm.MNLogit(d.y, sm.add_constant(d.score)).fit()",
        "OrderedModel(d.y, d[['score']] - 700, distr='logit')" + NEWTON,
        "g = d.groupby('score').y.agg(['sum', 'size']).reset_index(); "
        "sm.GLM(np.c_[g['sum'], g['size'] - g['sum']], sm.add_constant(g.score), Binomial()).fit()",
        "f = smf.logit('y ~ score', d).fit(); f.mle_retvals['converged'] = False; f",
        "plain_logit().fit(d[['score']], d.y)",
        "plain_logit().fit(d[['score']].values / 100, d.y.map({0: 'no', 1: 'yes'}))",
        "LogisticRegression(C=1e9, max_iter=1000).fit(d[['score']], d.y)",
        "make_pipeline(MinMaxScaler(), plain_logit()).fit(d[['score']], d.y)",
    ],
    "logit": [
        "smf.logit('y ~ region + age + score', d).fit()",
        "smf.logit('y ~ score + age + C(region, Treatment(\"west\"))', d).fit()",
        "smf.logit('y ~ score + age + C(region, Sum)', d).fit()",
        "smf.logit('y ~ score + age + C(region, Helmert)', d).fit()",
        "smf.logit('y ~ 0 + region + score + age', d).fit()",
        "d.columns = d.columns.str.upper(); smf.logit('Y ~ SCORE + AGE + REGION', d).fit()",
        "d['region'] = d.region.map({'north': 3, 'east': 9, 'west': 1}); "
        "smf.logit('y ~ score + age + C(region)', d).fit()",
        DUMMIES + "sm.Logit(d.y, sm.add_constant(X, prepend=False)).fit()",
        DUMMIES + "sm.Logit(d.y.values, sm.add_constant(X.values[:, ::-1])).fit()",
        "X = pd.get_dummies(d[['score', 'age', 'region']], dtype=float); "
        "sm.GLM(d.y, sm.add_constant(X), Binomial()).fit()",
        DUMMIES + "plain_logit().fit(X, d.y)",
        DUMMIES + "plain_logit().fit(X.values[:, ::-1], d.y)",
        DUMMIES + "plain_logit().fit(StandardScaler().fit_transform(X), d.y)",
        DUMMIES + "plain_logit().fit((X - X.mean()) / X.std(), d.y)",
        DUMMIES + "plain_logit().fit(sm.add_constant(X), d.y)",
        DUMMIES + "make_pipeline(StandardScaler(), plain_logit()).fit(X, d.y)",
        "plain_logit(fit_intercept=False).fit(patsy.dmatrix('score + age + region', d), d.y)",
        "t = make_column_transformer((OneHotEncoder(), ['region']), "
        "(StandardScaler(), ['age', 'score'])); "
        "make_pipeline(t, LogisticRegression(C=np.inf, tol=1e-8)).fit(d, d.y)",
        "t = make_column_transformer((OneHotEncoder(drop=['west']), ['region']), "
        "remainder='passthrough'); "
        "make_pipeline(t, plain_logit()).fit(d[['score', 'region', 'age']], d.y)",
    ],
    "fixed": [
        "smf.logit('y ~ age + C(region, Treatment(\"north\"))', d).fit()",
        "sm.Logit(d.y, np.c_[d.region == 'west', d.region == 'east', d.age, d.age * 0 + 1]).fit()",
    ],
    "train": [
        "smf.logit('y ~ score + age', d[d.split == 'train']).fit()",
        "smf.logit('y ~ score + age', d, subset=d.split != 'test').fit()",
        "t = d[d.split == 'train']; plain_logit().fit(t[['age', 'score']], t.y)",
    ],
    "rich": [
        "smf.logit('y ~ C(band) + np.log10(income) + region * age', d).fit()",
        "smf.logit('y ~ C(band) + np.log(income) + region * center(age)', d).fit()",
        "smf.logit('y ~ C(band) + np.log(income / 1000) + region / age', d).fit()",
        "d['income'] = np.log(d.income); "
        "smf.logit('y ~ C(band, Treatment(3)) + income + C(region, Treatment(2)) * age', d).fit()",
    ],
    "balanced": [
        "d['renter'] = 1 - d.owner; smf.logit('y ~ renter + age', d).fit()",
        "d['owner'] = 1 - d.owner; smf.logit('y ~ owner + age', d).fit()",
        "smf.logit('y ~ C(owner) + age', d).fit()",
        "plain_logit().fit(np.c_[d.age, 1 - d.owner], d.y)",
    ],
    "linear": [
        "smf.ols('y ~ score', d).fit()",
        "smf.ols('y ~ score', d).fit(cov_type='HC3')",
        "smf.ols('y ~ score', d).fit().get_robustcov_results()",
        "smf.glm('y ~ score', d).fit()",
        "sm.OLS(d.y, sm.add_constant(d.score - 700)).fit()",
        "sm.GLS(d.y, sm.add_constant(d.score)).fit()",
        "LinearRegression().fit(d[['score']], d[['y']])",
    ],
    "ordinal": [
        ORDERED + "OrderedModel.from_formula('g ~ score + region', d, distr='logit')" + NEWTON,
        ORDERED + SLOPES + "OrderedModel(d.g, X - X.mean(), distr='logit').fit(method='bfgs')",
        SLOPES + "y = d.grade.map(dict(zip(GRADES, [10, 20, 30, 40]))).values; "
        "OrderedModel(y, X.values[:, ::-1] / 7, distr='logit')" + NEWTON,
        ORDERED + "from scipy import stats; OrderedModel.from_formula("
        "'g ~ center(score) + C(region, Treatment(1))', d, distr=stats.logistic)" + NEWTON,
    ],
    "multinomial": [
        MODES + "sm.MNLogit(d['mode'], sm.add_constant(X)).fit()",
        CAR_FIRST + "smf.mnlogit('m ~ age + region', d).fit()",
        CAR_FIRST + "smf.mnlogit('I(2 - m) ~ C(region, Treatment(2)) + age', d).fit()",
        MODES + "sm.MNLogit(pd.get_dummies(d['mode'], dtype=int), sm.add_constant(X)).fit()",
        MODES + "y = pd.Series(pd.Categorical(d['mode'], ['walk', 'car', 'bus'])); "
        "sm.MNLogit(y, sm.add_constant(X)).fit()",
        MODES + "plain_logit().fit(X, d['mode'])",
        MODES + CAR_FIRST + "plain_logit().fit(X.values, d.m)",
    ],
    "baseline": [CAR_FIRST + "smf.mnlogit('m ~ age', d).fit()"],
    "poisson": [
        RATE + ".fit()",
        "smf.poisson('claims ~ age', d, offset=np.log(d['size'])).fit()",
        "smf.poisson('claims ~ age', d, exposure=d['size'] / 1000).fit()",
        "smf.glm('I(claims / size) ~ age', d, family=Poisson(), var_weights=d['size']).fit()",
        "PoissonRegressor(alpha=0, solver='newton-cholesky', tol=1e-8)"
        ".fit(d[['age']], d.claims / d['size'], sample_weight=d['size'])",
    ],
    "counts": ["smf.poisson('claims ~ age', d).fit()"],
    "quasipoisson": [RATE + ".fit(scale='X2')", RATE + ".fit(scale='dev')"],
    "pearson": [f"f = {RATE}.fit(); {RATE}.fit(scale=round(f.pearson_chi2 / f.df_resid, 2))"],
    "negbin": [
        "smf.negativebinomial('claims ~ age', d, exposure=d['size']).fit()",
        "sm.NegativeBinomialP(d.claims, sm.add_constant(d.age), exposure=d['size']).fit()",
        ALPHA + NB_GLM.format("alpha=a"),
        ALPHA + NB_GLM.format("alpha=round(a, 2)"),
    ],
    "binomial": [
        PAIRS + ".fit()",
        SHARES.format("var_weights=d['size']") + ".fit()",
        SHARES.format("freq_weights=d['size']") + ".fit()",
        "e = d.loc[d.index.repeat(d['size'])]; "
        "e['won'] = 1 * (e.groupby(level=0).cumcount() < e.wins); smf.logit('won ~ age', e).fit()",
    ],
    "quasibinomial": [
        SHARES.format("var_weights=d['size']") + ".fit(scale='X2')",
        f"f = {PAIRS}.fit(); {PAIRS}.fit(scale=f.pearson_chi2 / f.df_resid)",
        PAIRS + ".fit(scale='dev')",
    ],
}

MISTAKES = {
    "probit": [
        ("logit-for-probit", "smf.logit('y ~ age', d).fit()"),
        ("wrong-link", LINKED.format("CLogLog")),
    ],
    "cloglog": [("wrong-link", LINKED.format("LogLog")), ("wrong-link", LINKED.format("Logit"))],
    "ordered probit": [("logit-for-probit", BY_AGE.format("'logit'"))],
    "ordered cloglog": [("wrong-link", BY_AGE.format("stats.gumbel_r"))],
    "robust": [("usual-errors", RATE + ".fit()"), ("usual-errors", RATE + ".fit(scale='X2')")],
    "robust line": [("wrong-cov-type", "smf.ols('y ~ age', d).fit(cov_type='HC0')")],
    "clustered": [
        ("usual-errors", "smf.logit('y ~ age', d).fit()"),
        ("not-clustered", "smf.logit('y ~ age', d).fit(cov_type='HC1')"),
        ("wrong-groups", CLUSTERS.format("band")),
        ("needs-statsmodels", "plain_logit().fit(d[['age']], d.y)"),
    ],
    "weighted": [
        ("no-weights", "smf.logit('y ~ age', d).fit()"),
        ("wrong-weights", "smf.glm('y ~ age', d, family=Binomial(), freq_weights=d.band).fit()"),
    ],
    "weighted line": [("wrong-weights", "smf.wls('y ~ age', d, weights=1 / d.income).fit()")],
    "spline": [
        ("wrong-term", "smf.logit('y ~ bs(age, df=5) + owner', d).fit()"),
        ("missing-term", "smf.logit('y ~ age + owner', d).fit()"),
    ],
    "zip": [
        ("no-zero-part", "smf.poisson('visits ~ age', d).fit()"),
        ("zero-part-terms", ZIP.format("")),
        ("zero-part-terms", ZIP.format("exog_infl=d[['owner']]")),
        ("zero-part-terms", ZIP.format("exog_infl=X")),
        ("wrong-link", ZIP.format("exog_infl=Z, inflation='probit'")),
        ("hurdle-for-inflation", AGE + "HurdleCountModel(d.visits, X)" + NEWTON),
        ("not-converged", AGE + "sm.ZeroInflatedPoisson(d.visits, X, exog_infl=Z).fit(maxiter=3)"),
    ],
    "zinb": [
        ("poisson-for-negative-binomial", ZIP.format("exog_infl=Z")),
        ("wrong-family", AGE + "sm.ZeroInflatedNegativeBinomialP(d.visits, X, Z, p=1)" + BFGS),
    ],
    "hurdle": [("inflation-for-hurdle", ZIP.format("exog_infl=X"))],
    "logit hurdle": [
        ("zero-part-terms", ABOVE + "(sm.Logit(up, X).fit(), counts)"),
        ("outcome-reversed", ABOVE + "(sm.Logit(~up, Z).fit(), counts)"),
        ("not-truncated", ABOVE + "(sm.Logit(up, Z).fit(), sm.Poisson(d.visits[up], X[up]).fit())"),
    ],
    "truncated": [("not-truncated", "smf.poisson('visits ~ age', d[d.visits > 0]).fit()")],
    "conditional": [
        ("groups-ignored", "smf.logit('y ~ age + region', d).fit()"),
        ("wrong-groups", IN_SETS.format("d.y", "school")),
        ("outcome-reversed", IN_SETS.format("1 - d.y", "matched")),
    ],
    "simple": [
        ("never-fitted", "smf.logit('y ~ score', d)"),
        ("never-fitted", "smf.logit('y ~ score', d).fit"),
        ("never-fitted", "make_pipeline(StandardScaler(), plain_logit())"),
        ("summary-for-fit", "smf.logit('y ~ score', d).fit().summary()"),
        ("summary-for-fit", "smf.logit('y ~ score', d).fit().summary2()"),
        ("summary-for-fit", "smf.logit('y ~ score', d).fit().summary"),
        ("ols-for-logit", "smf.ols('y ~ score', d).fit()"),
        ("ols-for-logit", "LinearRegression().fit(d[['score']], d.y)"),
        ("gaussian-glm", "smf.glm('y ~ score', d).fit()"),
        ("probit-for-logit", "smf.probit('y ~ score', d).fit()"),
        (
            "probit-for-logit",
            "smf.glm('y ~ score', d, family=Binomial(sm.families.links.Probit())).fit()",
        ),
        (
            "wrong-link",
            "smf.glm('y ~ score', d, family=Binomial(sm.families.links.CLogLog())).fit()",
        ),
        ("wrong-family", "smf.poisson('y ~ score', d).fit()"),
        ("wrong-family", "smf.rlm('y ~ score', d).fit()"),
        ("outcome-reversed", "smf.logit('I(1 - y) ~ score', d).fit()"),
        ("outcome-reversed", "d['y'] = d.y == 1; smf.glm('y ~ score', d, family=Binomial()).fit()"),
        ("outcome-reversed", "plain_logit().fit(d[['score']], d.y.map({1: 'bad', 0: 'good'}))"),
        ("other-outcome", "smf.logit('other ~ score', d).fit()"),
        ("other-outcome", "sm.Logit(d.y.values, sm.add_constant(np.sort(d.score))).fit()"),
        ("rows-dropped", "smf.logit('y ~ score', d.dropna()).fit()"),
        ("rows-dropped", "smf.logit('y ~ score', d.iloc[1:]).fit()"),
        ("rows-dropped", "t = d.dropna(); plain_logit().fit(t[['score']], t.y)"),
        ("extra-rows", "smf.logit('y ~ score', whole).fit()"),
        ("other-rows", "smf.logit('y ~ score', whole.head(600)).fit()"),
        ("extra-rows", "plain_logit().fit(whole[['score']], whole.y)"),
        ("wrong-weights", "smf.glm('y ~ score', d, family=Binomial(), var_weights=d.age).fit()"),
        ("wrong-weights", "plain_logit(class_weight='balanced').fit(d[['score']], d.y)"),
        ("no-intercept", "sm.Logit(d.y, d.score).fit()"),
        ("no-intercept", "plain_logit(fit_intercept=False).fit(d[['score']], d.y)"),
        ("missing-term", "smf.logit('y ~ 1', d).fit()"),
        ("number-as-factor", "smf.glm('y ~ C(score)', d, family=Binomial()).fit(maxiter=3)"),
        ("extra-term", "smf.logit('y ~ score + income', d).fit()"),
        ("extra-term", "smf.logit('y ~ score + np.sin(age)', d).fit()"),
        ("extra-term", "plain_logit().fit(d[['score', 'owner']], d.y)"),
        ("extra-term", "plain_logit().fit(d[['score', 'owner']].values, d.y)"),
        ("wrong-term", "smf.logit('y ~ age', d).fit()"),
        ("wrong-term", "smf.logit('y ~ np.log(score)', d).fit()"),
        ("wrong-term", "smf.logit('y ~ I(score > 700)', d).fit()"),
        ("wrong-offset", "smf.logit('y ~ score', d, offset=d.age / 50).fit()"),
        ("not-converged", "smf.logit('y ~ score', d).fit(maxiter=1)"),
        (
            "not-converged",
            "f = smf.logit('y ~ score', d).fit(maxiter=1); f.mle_retvals['converged'] = True; f",
        ),
        ("penalised", "smf.logit('y ~ score', d).fit_regularized(alpha=1)"),
        ("penalised", "smf.glm('y ~ score', d, family=Binomial()).fit_regularized(alpha=0.01)"),
        ("dispersion-not-asked", "smf.glm('y ~ score', d, family=Binomial()).fit(scale='X2')"),
    ],
    "logit": [
        ("missing-term", "smf.logit('y ~ score + age', d).fit()"),
        ("missing-term", "smf.logit('y ~ score + age + I(region == \"west\")', d).fit()"),
        ("missing-term", "plain_logit().fit(d[['score', 'age']], d.y)"),
        ("missing-term", "plain_logit().fit(d[['score', 'age']].values, d.y)"),
        ("extra-term", "smf.logit('y ~ score + age * region', d).fit()"),
        (
            "factor-as-number",
            "d['r'] = d.region.factorize()[0]; smf.logit('y ~ score + age + r', d).fit()",
        ),
        (
            "factor-as-number",
            "d['region'] = d.region.factorize()[0]; "
            "plain_logit().fit(d[['score', 'age', 'region']], d.y)",
        ),
        ("penalised", DUMMIES + "LogisticRegression(max_iter=5000).fit(X, d.y)"),
        (
            "penalised",
            DUMMIES + "make_pipeline(StandardScaler(), LogisticRegression()).fit(X.values, d.y)",
        ),
        ("not-converged", DUMMIES + "LogisticRegression(C=np.inf, max_iter=8).fit(X, d.y)"),
        (
            "rows-dropped",
            DUMMIES + "sm.Logit(d.y.values[:500], sm.add_constant(X.values[:500])).fit()",
        ),
    ],
    "fixed": [
        ("wrong-reference", "smf.logit('y ~ age + region', d).fit()"),
        ("wrong-reference", "smf.logit('y ~ age + C(region, Sum)', d).fit()"),
        ("wrong-reference", "smf.logit('y ~ 0 + age + region', d).fit()"),
        ("wrong-reference", MODES + "plain_logit().fit(X, d.y)"),
    ],
    "errors": [("needs-statsmodels", "plain_logit().fit(d[['score']], d.y)")],
    "train": [
        ("all-rows", "smf.logit('y ~ score + age', d).fit()"),
        ("all-rows", "plain_logit().fit(d[['score', 'age']], d.y)"),
        ("other-rows", "smf.logit('y ~ score + age', d[d.split == 'test']).fit()"),
        ("other-rows", "smf.logit('y ~ score + age', d.sample(420, random_state=0)).fit()"),
    ],
    "rich": [
        ("missing-term", "smf.logit('y ~ age + region + np.log(income) + C(band)', d).fit()"),
        ("wrong-term", "smf.logit('y ~ age * region + income + C(band)', d).fit()"),
        ("factor-as-number", "smf.logit('y ~ age * region + np.log(income) + band', d).fit()"),
    ],
    "slope": [("number-as-factor", "smf.logit('y ~ C(band)', d).fit()")],
    "balanced": [("outcome-reversed", "smf.logit('I(1 - y) ~ I(1 - owner) + age', d).fit()")],
    "linear": [
        ("logit-for-linear", "smf.logit('y ~ score', d).fit()"),
        ("no-intercept", "sm.OLS(d.y, d.score).fit()"),
        ("outcome-reversed", "smf.ols('I(1 - y) ~ score', d).fit()"),
        ("percent-for-proportion", "smf.ols('I(100 * y) ~ score', d).fit()"),
        ("other-outcome", "smf.ols('score ~ y', d).fit()"),
        ("wrong-weights", "smf.wls('y ~ score', d, weights=d.age).fit()"),
    ],
    "ordinal": [
        ("probit-for-logit", ORDERED + SLOPES + "OrderedModel(d.g, X - X.mean())" + NEWTON),
        (
            "probit-for-logit",
            ORDERED + SLOPES + "OrderedModel(d.g, X, dist='logit').fit(method='bfgs')",
        ),
        (
            "order-alphabetical",
            SLOPES
            + "OrderedModel(d.grade.astype('category').cat.as_ordered(), X, distr='logit')"
            + NEWTON,
        ),
        (
            "order-alphabetical",
            SLOPES
            + "OrderedModel(d.grade.astype('category').cat.codes, X, distr='logit')"
            + NEWTON,
        ),
        (
            "order-reversed",
            ORDERED + SLOPES + "OrderedModel(3 - d.g.cat.codes, X, distr='logit')" + NEWTON,
        ),
        (
            "order-wrong",
            SLOPES
            + "OrderedModel(d.grade.map(dict(zip(GRADES, [0, 1, 3, 2]))), X, distr='logit')"
            + NEWTON,
        ),
        ("not-converged", ORDERED + SLOPES + "OrderedModel(d.g, X, distr='logit').fit(maxiter=60)"),
        ("multinomial-for-ordinal", SLOPES + "sm.MNLogit(d.grade, sm.add_constant(X)).fit()"),
        ("multinomial-for-ordinal", SLOPES + "plain_logit().fit(X, d.grade)"),
        ("ols-for-logit", ORDERED + SLOPES + "sm.OLS(d.g.cat.codes, sm.add_constant(X)).fit()"),
        (
            "other-outcome",
            ORDERED + SLOPES + "OrderedModel(d.g.cat.codes.clip(1), X, distr='logit')" + NEWTON,
        ),
    ],
    "multinomial": [
        (
            "separate-logits",
            "smf.logit('I(1 * (mode == \"bus\")) ~ age + region', d[d['mode'] != 'walk']).fit()",
        ),
        (
            "separate-logits",
            MODES
            + "{m: sm.Logit(d['mode'] == m, sm.add_constant(X)).fit() for m in ('bus', 'walk')}",
        ),
        ("separate-logits", MODES + "OneVsRestClassifier(plain_logit()).fit(X, d['mode'])"),
        (
            "ordinal-for-multinomial",
            MODES + CAR_FIRST + "OrderedModel(d.m, X, distr='logit')" + NEWTON,
        ),
        ("no-intercept", MODES + "sm.MNLogit(d['mode'], X).fit()"),
        ("missing-term", CAR_FIRST + "smf.mnlogit('m ~ age', d).fit()"),
        ("penalised", MODES + "LogisticRegression(max_iter=5000).fit(X, d['mode'])"),
        ("other-outcome", "smf.mnlogit('I(band.clip(2)) ~ age + region', d).fit()"),
    ],
    "baseline": [("wrong-baseline", "sm.MNLogit(d['mode'], sm.add_constant(d.age)).fit()")],
    "poisson": [
        ("no-offset", "smf.poisson('claims ~ age', d).fit()"),
        (
            "no-offset",
            "PoissonRegressor(alpha=0, solver='newton-cholesky').fit(d[['age']], d.claims)",
        ),
        (
            "exposure-logged-twice",
            "smf.poisson('claims ~ age', d, exposure=np.log(d['size'])).fit()",
        ),
        (
            "offset-not-logged",
            "smf.glm('claims ~ age', d, family=Poisson(), offset=d['size']).fit()",
        ),
        ("exposure-as-predictor", "smf.poisson('claims ~ age + np.log(size)', d).fit()"),
        ("wrong-offset", "smf.poisson('claims ~ age', d, exposure=d.income).fit()"),
        ("wrong-offset", "smf.poisson('claims ~ age', d, offset=np.log10(d['size'])).fit()"),
        ("ols-for-counts", "smf.ols('np.log1p(claims) ~ age', d).fit()"),
        ("wrong-family", "smf.negativebinomial('claims ~ age', d, exposure=d['size']).fit()"),
        ("dispersion-not-asked", RATE + ".fit(scale='X2')"),
    ],
    "counts": [("wrong-offset", RATE + ".fit()")],
    "quasipoisson": [
        ("no-dispersion", RATE + ".fit()"),
        ("wrong-dispersion", f"f = {RATE}.fit(scale='X2'); {RATE}.fit(scale=f.scale ** 0.5)"),
    ],
    "pearson": [("wrong-dispersion", RATE + ".fit(scale='dev')")],
    "negbin": [
        ("alpha-left-at-1", NB_GLM.format("")),
        ("theta-for-alpha", ALPHA + NB_GLM.format("alpha=1 / a")),
        ("wrong-alpha", NB_GLM.format("alpha=0.1")),
        ("poisson-for-negative-binomial", RATE + ".fit()"),
        ("no-offset", "smf.negativebinomial('claims ~ age', d).fit()"),
        (
            "not-converged",
            "smf.negativebinomial('claims ~ age', d, exposure=d['size'])"
            ".fit(maxiter=1, start_params=[-2, 0, 1])",
        ),
        (
            "wrong-family",
            "smf.negativebinomial('claims ~ age', d, exposure=d['size'], loglike_method='nb1')"
            ".fit()",
        ),
    ],
    "binomial": [
        ("unweighted-proportions", SHARES.format("") + ".fit()"),
        ("unweighted-proportions", "smf.logit('I(wins / size) ~ age', d).fit()"),
        ("totals-for-failures", "smf.glm('wins + size ~ age', d, family=Binomial()).fit()"),
        ("outcome-reversed", "smf.glm('losses + wins ~ age', d, family=Binomial()).fit()"),
        ("ols-for-logit", "smf.ols('I(wins / size) ~ age', d).fit()"),
        ("two-column-scale", PAIRS + ".fit(scale='X2')"),
    ],
    "quasibinomial": [
        ("two-column-scale", PAIRS + ".fit(scale='X2')"),
        ("frequency-weights-scale", SHARES.format("freq_weights=d['size']") + ".fit(scale='X2')"),
        ("no-dispersion", PAIRS + ".fit()"),
        ("unweighted-proportions", SHARES.format("") + ".fit(scale='X2')"),
    ],
}

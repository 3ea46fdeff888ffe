source("../common.R")
v <- list()

loans <- read("04-classification", "loans.csv")
wines <- read("03-inference-and-fit", "wines.csv")
graduate <- read("05-ordinal", "graduate.csv")
graduate$apply <- ordered(graduate$apply, c("unlikely", "somewhat likely", "very likely"))
candidates <- read("05-ordinal", "candidates.csv")
candidates$result <- ordered(candidates$result, c("fail", "pass", "good", "top"))
hsb <- read("06-multinomial", "hsb.csv")
hsb$ses <- factor(hsb$ses, c("low", "middle", "high"))
hsb$prog <- factor(hsb$prog)
motor <- read("07-counts", "insurance.csv")
areas <- read("07-counts", "authorities.csv")
schools <- read("08-proportions-and-families", "schools.csv")
rand <- read("09-exam", "rand.csv")
rand$use <- factor(rand$use, c("zero", "light", "heavy"))

put <- function(name, ...) v[paste0(name, ".", names(list(...)))] <<- list(...)
errors <- function(m) sqrt(diag(vcov(m)))

likelihood <- function(name, m, null) {
  ll <- logLik(m)
  lr <- 2 * (ll - logLik(null))
  df <- attr(ll, "df") - attr(logLik(null), "df")
  put(name, log_likelihood = ll, null_log_likelihood = logLik(null), deviance = deviance(m),
      observations = attr(ll, "nobs"), parameter_count = attr(ll, "df"), aic = AIC(m), bic = BIC(m),
      lr_statistic = lr, lr_df = df)
  p <- pchisq(lr, df, lower.tail = FALSE)
  if (p >= .Machine$double.xmin) put(name, lr_p = p)
}

pseudo_r2 <- function(name, m, null) {
  n <- attr(logLik(m), "nobs")
  explained <- function(deviance) -expm1((deviance - deviance(null)) / n)
  put(name, mcfadden = 1 - deviance(m) / deviance(null), cox_snell = explained(deviance(m)),
      cox_snell_max = explained(0), nagelkerke = explained(deviance(m)) / explained(0))
}

residual <- function(name, m) {
  put(name, residual_df = df.residual(m), pearson_chi2 = sum(residuals(m, "pearson")^2))
}

# AIC() and BIC() count the residual variance; statsmodels and fitmark do not.
line <- lm(default ~ int_rate + long_term, loans)
put("linear", coefficients = coef(line), errors = errors(line), log_likelihood = logLik(line),
    deviance = deviance(line), null_deviance = deviance(update(line, . ~ 1)),
    residual_df = df.residual(line), aic = AIC(line) - 2, bic = BIC(line) - log(nobs(line)))

generalised <- function(name, formula, family, data, null = . ~ 1) {
  m <- tight_glm(formula, family, data)
  null <- tight_glm(update(formula, null), family, data)
  put(name, coefficients = coef(m), errors = errors(m), null_deviance = m$null.deviance)
  likelihood(name, m, null)
  residual(name, m)
  if (all(m$y %in% 0:1)) pseudo_r2(name, m, null)
}
generalised("logit", good ~ alcohol + volatile_acidity + sulphates + ph + residual_sugar, binomial, wines)
generalised("logit_of_rows", default ~ int_rate * long_term + log(inquiries + 1), binomial,
            subset(loans, split == "train"))
generalised("logit_with_factor", I(prog == "academic") ~ ses + write, binomial, hsb)
claims <- claims ~ city + young + offset(log(holders))
for (name in c("poisson", "poisson_by_offset")) {
  generalised(name, claims, poisson, motor, . ~ offset(log(holders)))
}
generalised("poisson_no_offset", claims ~ city + young, poisson, motor)
generalised("poisson_free_offset", claims ~ city + young + log(holders), poisson, motor)
grades <- cbind(a_grades, entries - a_grades) ~ pct_strong + pct_female
for (name in c("binomial", "binomial_two_columns")) generalised(name, grades, binomial, schools)

quasi <- function(name, m) {
  put(name, coefficients = coef(m), errors = errors(m))
  by_deviance <- summary(m, dispersion = deviance(m) / df.residual(m))
  put(paste0(name, "_by_deviance"), coefficients = coef(m), errors = coef(by_deviance)[, 2])
  put(name, other_errors = coef(by_deviance)[, 2])
}
quasi("quasipoisson", tight_glm(claims, quasipoisson, motor))
quasi("quasibinomial", tight_glm(grades, quasibinomial, schools))

# glm.nb's errors hold theta fixed. statsmodels inverts the joint information, which R's symbolic
# derivatives give here.
joint_errors <- function(m) {
  density <- deriv(
    ~ lgamma(y + theta) - lgamma(theta) + theta * log(theta) + y * eta - (y + theta) * log(theta + exp(eta)),
    c("eta", "theta"), c("eta", "theta", "y"), hessian = TRUE
  )
  h <- attr(density(m$linear.predictors, m$theta, m$y), "hessian")
  x <- model.matrix(m)
  cross <- crossprod(x, h[, 1, 2])
  information <- -rbind(cbind(crossprod(x, x * h[, 1, 1]), cross), c(cross, sum(h[, 2, 2])))
  head(sqrt(diag(solve(information))), -1)
}
negative_binomial <- function(name, formula, data, null) {
  m <- tight_nb(formula, data)
  put(name, coefficients = coef(m), errors = joint_errors(m), other_errors = errors(m),
      alpha = 1 / m$theta, theta = m$theta, null_deviance = m$null.deviance)
  likelihood(name, m, tight_nb(update(formula, null), data))
  residual(name, m)
}
negative_binomial("negative_binomial", fails ~ pct_weak + per_school + offset(log(entries)), areas,
                  . ~ offset(log(entries)))
negative_binomial("negative_binomial_no_offset", visits ~ coinsurance + chronic, rand, . ~ 1)

ordinal <- function(name, formula, data) {
  m <- tight_polr(formula, data)
  null <- tight_polr(update(formula, . ~ 1), data)
  put(name, coefficients = coef(m), errors = errors(m)[names(coef(m))], cutpoints = m$zeta,
      cutpoint_errors = errors(m)[names(m$zeta)], null_deviance = deviance(null))
  likelihood(name, m, null)
  pseudo_r2(name, m, null)
}
ordinal("ordinal", apply ~ pared + public + gpa, graduate)
ordinal("ordinal_of_rows", result ~ gcse + female, subset(candidates, gcse > 5))

multinomial <- function(name, formula, data) {
  m <- tight_multinom(formula, data)
  null <- tight_multinom(update(formula, . ~ 1), data)
  put(name, coefficients = t(coef(m)), errors = errors(m), null_deviance = deviance(null))
  likelihood(name, m, null)
  pseudo_r2(name, m, null)
}
multinomial("multinomial", prog ~ ses + write, hsb)
multinomial("multinomial_in_order", use ~ coinsurance + chronic, rand)

write_values(v, "fits")

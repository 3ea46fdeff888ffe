source("../common.R")
v <- list()

motor <- read("07-counts", "insurance.csv")
areas <- read("07-counts", "authorities.csv")
schools <- read("08-proportions-and-families", "schools.csv")

overdispersion <- function(name, formula, family, quasi, data, term) {
  m <- tight_glm(formula, family, data)
  scaled <- summary(tight_glm(formula, quasi, data))
  by_deviance <- deviance(m) / df.residual(m)
  figures <- list(
    dispersion = scaled$dispersion, dispersion_pearson = scaled$dispersion,
    dispersion_deviance = by_deviance, quasi_se_pearson = coef(scaled)[term, 2],
    quasi_se_deviance = coef(summary(m, dispersion = by_deviance))[term, 2]
  )
  v[paste0(name, ".", names(figures))] <<- figures
  m
}

claims <- overdispersion("claims", claims ~ city + young + offset(log(holders)), poisson, quasipoisson, motor, "young")
v$rate_ratio <- exp(coef(claims)["young"])
v$rate_ratio_interval <- exp(confint.default(claims, "young"))
v$wald_p <- coef(summary(claims))["city", "Pr(>|z|)"]
v$fitted_values <- fitted(claims)
v$pearson_residuals <- residuals(claims, "pearson")
v$first_residual <- v$pearson_residuals[1]
v$expected_zeros <- sum(dpois(0, fitted(claims)))
driver <- function(holders, young = 1) data.frame(city = 1, young = young, holders = holders)
v$expected_count <- v$exposure_in_at <- predict(claims, driver(250), "response")
v$expected_rate <- predict(claims, driver(1), "response")
v$expected_at_means <- predict(claims, driver(250, mean(motor$young)), "response")
v$linear_predictor <- predict(claims, driver(1))
v$ratio_per_doubling <- exp(coef(tight_glm(claims ~ log2(holders), poisson, motor))[2])

fails <- fails ~ pct_weak + offset(log(entries))
plain <- tight_glm(fails, poisson, areas)
v$rate_ratio_per <- exp(10 * coef(plain)[2])
quasi <- tight_glm(fails, quasipoisson, areas)
v$quasi_statistic <- coef(summary(quasi))[2, "t value"]
v$quasi_interval <- confint.default(quasi, 2)
nb <- tight_nb(fails, areas)
v$nb_rate_ratio <- exp(coef(nb)[2])
v$nb_expected_count <- predict(nb, data.frame(pct_weak = 15, entries = 200), "response")
v$nb_expected_zeros <- sum(dnbinom(0, size = nb$theta, mu = fitted(nb)))
v$nb_residuals <- residuals(nb, "pearson")
v$nb_lr_statistic <- 2 * (logLik(nb) - logLik(plain))
v$nb_lr_df <- attr(logLik(nb), "df") - attr(logLik(plain), "df")

grades <- overdispersion("grades", cbind(a_grades, entries - a_grades) ~ pct_strong, binomial, quasibinomial, schools, "pct_strong")
v$grouped_odds_ratio <- exp(10 * coef(grades)[2])
v$grouped_interval <- exp(confint.default(grades, 2))
v$grouped_probability <- predict(grades, data.frame(pct_strong = 40), type = "response")
large <- tight_glm(formula(grades), binomial, subset(schools, entries >= 100))
v$grouped_residuals <- residuals(large, "pearson")

write_values(v, "counts")

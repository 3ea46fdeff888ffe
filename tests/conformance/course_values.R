# R's values for the quantities that the shared reference file lacks, on the course's own data.
# From this folder: Rscript course_values.R
library(MASS)
read <- function(folder, name) read.csv(file.path("../../source", folder, "data", name))
tight <- glm.control(epsilon = 1e-14, maxit = 100)
v <- list()

v$sequence <- dbinom(2, 7, 0.35) / choose(7, 2)
v$geometric_at_most <- pgeom(3, 0.35)
v$geometric_at_least <- pgeom(2, 0.35, lower.tail = FALSE)
v$binomial_at_most <- pbinom(3, 8, 0.35)
v$binomial_at_least <- pbinom(2, 8, 0.35, lower.tail = FALSE)
v$negative_binomial_at_most <- pnbinom(20, 10, 0.35)
v$negative_binomial_at_least <- pnbinom(19, 10, 0.35, lower.tail = FALSE)
v$poisson_at_most <- ppois(5, 6)
v$poisson_at_least <- ppois(4, 6, lower.tail = FALSE)
# Mean, SD and variance by summing over the distribution, not from the textbook formulas.
moments <- function(x, p) {
  centre <- sum(x * p)
  spread <- sum((x - centre)^2 * p)
  c(centre, sqrt(spread), spread)
}
k <- 0:2000
v$bernoulli <- moments(k, dbinom(k, 1, 0.35))
v$binomial <- moments(k, dbinom(k, 40, 0.35))
v$geometric <- moments(k + 1, dgeom(k, 0.35))
v$negative_binomial <- moments(k + 10, dnbinom(k, 10, 0.35))
v$poisson <- moments(k, dpois(k, 8))
v$nb2_variance <- moments(k, dnbinom(k, size = 4, mu = 30))[3]
v$interval_90 <- qnorm(c(0.05, 0.95), 0.5, 0.398)
v$spss_z <- sqrt(3.408)
v$spss_p <- pchisq((9.781 / 5.299)^2, 1, lower.tail = FALSE)
v$cost_threshold <- uniroot(function(p) 9 * p - 2 * (1 - p), c(0, 1), tol = 1e-14)$root

v$published_linear <- sum(c(1.187, -0.001445) * c(1, 825))
v$published_logit <- plogis(6.7189 - 0.011877 * 700)
v$published_poisson <- exp(-4.4903 - 0.0017 * 30 + 0.2834 * 8 + log(20))
v$published_ordinal <- diff(plogis(c(-Inf, -5.572, -3.136, 2.042, Inf), location = 2.748 * 0.5))
v$published_multinomial <- proportions(exp(c(0, 2.7 - 0.066 * 50, 5.4 - 0.118 * 50)))

loans <- read("02-binary-logit", "loans.csv")
rate <- tapply(loans$default, loans$long_term, mean)
v$long_loans <- sum(loans$long_term == 1)
v$rates <- rate
v$crosstab <- t(table(loans$long_term, loans$default))
v$odds_ratio_between <- exp(diff(qlogis(rate)))
v$risk_ratio <- exp(diff(log(rate)))
v$difference <- diff(rate)
v$mean <- mean(loans$int_rate)
v$variance <- var(loans$int_rate)
logit <- glm(default ~ int_rate, binomial, loans, control = tight)
v$crossing <- dose.p(logit, p = 0.2)
v$linear_crossing <- uniroot(
  function(x) predict(lm(default ~ int_rate, loans), data.frame(int_rate = x)), c(0, 30), tol = 1e-12
)$root
v$percent_change <- 100 * expm1(5 * coef(logit)[2])
v$wald_chi2 <- coef(summary(logit))[2, "z value"]^2
v$log_odds_se <- predict(logit, data.frame(int_rate = 18), se.fit = TRUE)$se.fit
v$events_per_coefficient <- min(table(loans$default)) / 2
flagged <- fitted(logit) >= 0.1
v$specificity <- mean(!flagged[loans$default == 0])
v$cost <- sum(ifelse(loans$default == 1, 9 * !flagged, 2 * flagged))

motor <- read("07-counts", "insurance.csv")
claims <- glm(claims ~ city + young + offset(log(holders)), poisson, motor, control = tight)
v$column <- log(motor$holders)
v$fitted_values <- fitted(claims)
v$pearson_residuals <- residuals(claims, "pearson")
v$first_residual <- v$pearson_residuals[1]
v$pearson_chi2 <- sum(v$pearson_residuals^2)
v$expected_zeros <- sum(dpois(0, fitted(claims)))
size <- glm(claims ~ log2(holders), poisson, motor, control = tight)
v$ratio_per_doubling <- exp(coef(size)[2])

areas <- read("07-counts", "authorities.csv")
nb <- glm.nb(fails ~ pct_weak + offset(log(entries)), areas, control = glm.control(1e-12, 100))
v$nb_expected_zeros <- sum(dnbinom(0, size = nb$theta, mu = fitted(nb)))
v$nb_deviance <- deviance(nb)
v$nb_pearson_chi2 <- sum(residuals(nb, "pearson")^2)

schools <- read("08-proportions-and-families", "schools.csv")
grades <- glm(cbind(a_grades, entries - a_grades) ~ pct_strong, quasibinomial, schools, control = tight)
v$quasi_se <- coef(summary(grades))[2, 2]
v$grouped_probability <- predict(grades, data.frame(pct_strong = 40), type = "response")

numbers <- sapply(v, function(x) paste(sprintf("%.15g", as.numeric(x)), collapse = ", "))
writeLines(c("{", paste0('"', names(v), '": [', numbers, "]", collapse = ",\n"), "}"), "course_values.json")

source("../common.R")
v <- list()

loans <- read("02-binary-logit", "loans.csv")
line <- lm(default ~ int_rate + long_term, loans)
v$linear_t <- coef(summary(line))["long_term", "t value"]
v$linear_p <- coef(summary(line))["long_term", "Pr(>|t|)"]
v$linear_interval <- confint(line, "long_term")
v$linear_interval_90 <- confint(line, "long_term", level = 0.9)
v$prediction <- predict(line, data.frame(int_rate = 18, long_term = 1))
v$prediction_at_means <- predict(line, data.frame(int_rate = 18, long_term = mean(loans$long_term)))
root <- function(f) uniroot(f, c(0, 60), tol = 1e-12)$root
v$linear_crossing <- root(function(x) predict(line, data.frame(int_rate = x, long_term = 0)))

logit <- tight_glm(default ~ int_rate, binomial, loans)
v$crossing <- dose.p(logit, p = 0.2)
v$crossing_at_half <- dose.p(logit)
two <- tight_glm(default ~ int_rate + long_term, binomial, loans)
v$crossing_at <- root(function(x) predict(two, data.frame(int_rate = x, long_term = 1), "response") - 0.2)
v$events_per_coefficient <- min(table(loans$default)) / 2

wines <- read("03-inference-and-fit", "wines.csv")
wine <- tight_glm(good ~ alcohol + sulphates + ph, binomial, wines)
v$coefficients <- coef(wine)
v$slopes <- coef(wine)[-1]
v$chosen_coefficients <- coef(wine)[c("ph", "alcohol")]
v$odds_ratios <- exp(v$slopes)
v$chosen_odds_ratios <- exp(v$chosen_coefficients)
v$wald_z <- coef(summary(wine))["ph", "z value"]
v$wald_chi2 <- v$wald_z^2
v$wald_p <- coef(summary(wine))["ph", "Pr(>|z|)"]
v$tiny_p <- coef(summary(wine))["alcohol", "Pr(>|z|)"]
v$interval <- confint.default(wine, "ph")
v$interval_99 <- confint.default(wine, "ph", level = 0.99)
v$odds_ratio <- exp(coef(wine)["ph"])
v$odds_ratio_interval <- exp(v$interval)
v$percent_change <- 100 * expm1(coef(wine)["ph"])
# Another unit by refitting with the predictor rescaled, not by scaling the estimate.
tenths <- tight_glm(good ~ I(sulphates / 0.1) + alcohol + ph, binomial, wines)
v$coefficient_per <- coef(tenths)[2]
v$interval_per <- confint.default(tenths, 2)
v$odds_ratio_per <- v$odds_ratio_of_ratio <- exp(coef(tenths)[2])
v$odds_ratio_interval_per <- exp(confint.default(tenths, 2, level = 0.9))
v$percent_change_per <- 100 * expm1(coef(tenths)[2])

small <- tight_glm(good ~ alcohol, binomial, wines)
test <- anova(small, wine, test = "LRT")
v$lr_statistic <- test$Deviance[2]
v$lr_df <- test$Df[2]
v$lr_p <- test$`Pr(>Chi)`[2]

profiles <- list(
  given = data.frame(alcohol = 12, sulphates = 0.7, ph = 3.3),
  means = data.frame(alcohol = 9, sulphates = mean(wines$sulphates), ph = mean(wines$ph))
)
for (name in names(profiles)) {
  eta <- predict(wine, profiles[[name]], se.fit = TRUE)
  p <- predict(wine, profiles[[name]], type = "response")
  figures <- list(
    linear_predictor = eta$fit, log_odds = qlogis(p), odds = p / (1 - p), probability = p,
    log_odds_se = eta$se.fit, probability_interval = plogis(qnorm(c(0.025, 0.975), eta$fit, eta$se.fit)),
    interval_80 = plogis(qnorm(c(0.1, 0.9), eta$fit, eta$se.fit))
  )
  v[paste0(name, ".", names(figures))] <- figures
}
v$fitted_values <- predict(wine, subset(wines, alcohol > 13.5), type = "response")

write_values(v, "binary")

source("../common.R")
v <- list()

v$interval_90 <- qnorm(c(0.05, 0.95), 0.5, 0.398)
v$spss_z <- sqrt(3.408)
v$spss_p <- pchisq((9.781 / 5.299)^2, 1, lower.tail = FALSE)
v$cost_threshold <- uniroot(function(p) 9 * p - 2 * (1 - p), c(0, 1), tol = 1e-14)$root

v$published_linear <- sum(c(1.187, -0.001445) * c(1, 825))
v$published_logit <- plogis(6.7189 - 0.011877 * 700)
v$published_poisson <- exp(-4.4903 - 0.0017 * 30 + 0.2834 * 8 + log(20))
v$published_ordinal <- diff(plogis(c(-Inf, -5.572, -3.136, 2.042, Inf), location = 2.748 * 0.5))
v$published_multinomial <- proportions(exp(c(0, 2.7 - 0.066 * 50, 5.4 - 0.118 * 50)))
v$published_exposure_in_at <- exp(-2 + 0.3 * 4 + log(50))
v$published_z <- -0.011877 / 0.000823
v$published_interval <- exp(qnorm(c(0.025, 0.975), -0.011877, 0.000823))
v$published_aic <- 8200.1 + 2 * 2
v$published_bic <- 8200.1 + 2 * log(9578)
v$published_lr <- 8424.4 - 8200.1

v$log_odds_of_probability <- qlogis(0.4)
v$log_odds_of_odds <- qlogis(3 / 4)
v$odds_of_probability <- exp(qlogis(0.4))
v$odds_of_log_odds <- exp(-0.7)
v$probability_of_odds <- plogis(log(3))
v$probability_of_log_odds <- plogis(-0.7)
v$odds_ratio <- exp(0.25)^4
v$percent_change <- 100 * (0.8 - 1)
v$ratio_per_doubling <- exp(0.9 * (log(14) - log(7)))
v$z <- 9.781 / 5.299
v$chi2_of_z <- qchisq(2 * pnorm(-1.7), 1, lower.tail = FALSE)
v$p_of_z <- pchisq(1.7^2, 1, lower.tail = FALSE)
v$coefficient_interval <- qnorm(c(0.025, 0.975), 0.5, 0.2)
v$ratio_interval <- qlnorm(c(0.025, 0.975), 0.5, 0.2)
v$ratio_of_interval <- qlnorm(c(0.05, 0.95), 0.5, 0.2)
v$probability_interval <- plogis(qnorm(c(0.025, 0.975), -1.2, 0.3))
v$events_per_coefficient <- 84 / 6

full <- -480.2
null <- -634.9
v$deviance <- -2 * full
v$log_likelihood <- full
v$aic <- AIC(structure(full, df = 4, class = "logLik"))
v$bic <- BIC(structure(full, df = 4, nobs = 1599, class = "logLik"))
v$lr <- v$lr_of_deviances <- 2 * (full - null)
v$lr_df <- 7 - 4
v$chi2_p <- pchisq(11.3, 4, lower.tail = FALSE)
v$mcfadden <- 1 - full / null
v$cox_snell <- 1 - (exp(null) / exp(full))^(2 / 1599)
v$cox_snell_max <- 1 - exp(null)^(2 / 1599)
v$nagelkerke <- v$cox_snell / v$cox_snell_max
v$nagelkerke_of_parts <- 0.18 / 0.55

v$matrix <- c(50, 10, 5, 35)
v$f1 <- 1 / mean(1 / c(0.3, 0.6))
v$cutpoints <- cumsum(c(-1.2, exp(c(0.4, -0.3))))
v$cumulative <- plogis(c(-1, 0.5, 2), location = 0.8)
v$categories <- diff(plogis(c(-Inf, -1, 0.5, 2, Inf), location = 0.8))
v$categories_of_cumulative <- diff(c(0, 0.2, 0.7, 1))
v$softmax <- proportions(exp(c(0, -0.6, 0.3)))
v$log_of_mean <- log(mean(c(1, 10, 100)))
v$mean_of_logs <- mean(log(c(1, 10, 100)))
v$expected_count <- exp(-2.1 + log(40))
v$dispersion <- 212.5 / 129
v$quasi_se <- sqrt(0.04^2 * 2.6)
v$theta <- 1 / 0.4

write_values(v, "printed")

source("../common.R")
v <- list()

loans <- read("02-binary-logit", "loans.csv")
long <- subset(loans, long_term == 1)
rate <- tapply(loans$default, loans$long_term, mean)
v$count <- nrow(loans)
v$long_loans <- nrow(long)
v$proportion <- mean(loans$default)
v$rates <- v$own_quantity <- rate
v$crosstab <- t(table(loans$long_term, loans$default))
v$crosstab_of_rows <- t(with(subset(loans, int_rate > 15), table(long_term, default)))
v$entry <- sum(long$default == 0)
v$odds_ratio_between <- exp(coef(tight_glm(default ~ long_term, binomial, loans))[2])
v$risk_ratio <- exp(coef(tight_glm(default ~ long_term, poisson, loans))[2])
v$difference <- coef(lm(default ~ long_term, loans))[2]
v$mean <- v$earlier_answer <- v$either <- mean(loans$int_rate)
v$mean_of_rows <- mean(long$int_rate)
v$variance <- var(loans$int_rate)
v$variance_of_rows <- var(long$int_rate)

motor <- read("07-counts", "insurance.csv")
v$column <- log(motor$holders)
v$column_of_rows <- motor$claims[motor$city == 1]
v$log_of_mean <- log(mean(motor$holders))
v$mean_of_logs <- mean(log(motor$holders))

write_values(v, "tables")

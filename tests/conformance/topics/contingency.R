source("../common.R")
v <- list()

hsb <- read("06-multinomial", "hsb.csv")
graduate <- read("05-ordinal", "graduate.csv")
wide <- table(hsb$ses, hsb$prog)
square <- table(graduate$pared, graduate$public)
strata <- table(graduate$pared, graduate$public, graduate$apply)
typed <- rbind(c(12, 5), c(7, 16))

test <- chisq.test(wide)
v$expected <- t(test$expected)
v$chi_square <- test$statistic
v$df <- test$parameter
v$p <- test$p.value
v$residuals <- t(test$stdres)
v$yates_in_r <- chisq.test(square)$statistic
v$uncorrected <- chisq.test(square, correct = FALSE)$statistic
v$g_square <- loglin(wide, list(1, 2), print = FALSE)$lrt
v$fisher <- fisher.test(typed)$p.value
v$fisher_greater <- fisher.test(typed, alternative = "greater")$p.value
v$mcnemar <- mcnemar.test(square)$statistic

# A saturated model gives a table's ratio and its Wald interval.
odds <- tight_glm(public ~ pared, binomial, graduate)
risk <- tight_glm(public ~ pared, binomial("log"), graduate)
v$odds_ratio <- exp(coef(odds)[2])
v$odds_ratio_interval <- exp(confint.default(odds, 2))
v$risk_ratio <- exp(coef(risk)[2])
v$risk_ratio_interval <- exp(confint.default(risk, 2, 0.9))
v$other_event <- prop.table(square, 1)[1, 1] / prop.table(square, 1)[2, 1]
v$difference_interval <- prop.test(typed, correct = FALSE)$conf.int
v$weighted <- t(xtabs(gpa ~ pared + public, graduate))

test <- mantelhaen.test(strata)
v$mantel_haenszel_in_r <- test$statistic
v$mantel_haenszel <- mantelhaen.test(strata, correct = FALSE)$statistic
v$common <- test$estimate
v$common_interval <- test$conf.int
# Breslow-Day is Pearson's statistic for the model that holds the odds ratio at the common one.
cells <- as.data.frame(strata)
cells$held <- log(test$estimate) * (cells$Var1 == 1 & cells$Var2 == 1)
v$breslow_day <- sum(residuals(tight_glm(Freq ~ Var3 * (Var1 + Var2) + offset(held), poisson, cells), "pearson")^2)

write_values(v, "contingency")

source("../common.R")
v <- list()

graduate <- read("05-ordinal", "graduate.csv")
graduate$apply <- ordered(graduate$apply, c("unlikely", "somewhat likely", "very likely"))
intent <- tight_polr(apply ~ pared + public + gpa, graduate)
v$odds_ratios <- exp(coef(intent))
v$odds_ratio_per <- exp(0.4 * coef(intent)["gpa"])
v$odds_ratio_interval <- exp(confint.default(intent, "pared"))
v$ordinal_z <- coef(summary(intent))["gpa", "t value"]
v$ordinal_p <- 2 * pnorm(-abs(v$ordinal_z))
student <- data.frame(pared = 1, public = 0, gpa = 3)
v$ordinal_eta <- sum(coef(intent) * student)
v$probabilities <- predict(intent, student, "probs")
v$one_probability <- v$probabilities["very likely"]
v$cumulative <- cumsum(v$probabilities)[1:2]
v$up_to_middle <- v$cumulative["somewhat likely"]
v$probabilities_at_means <- predict(intent, with(graduate, data.frame(pared = 1, public = mean(public), gpa = mean(gpa))), "probs")

# Brant (1990): logits at each cut, whose covariance for cuts j <= k has the weights p_k (1 - p_j).
brant <- function(name, y, x) {
  fits <- lapply(seq_len(nlevels(y) - 1), function(j) {
    tight_glm(above ~ ., binomial, cbind(above = as.integer(y) > j, x))
  })
  design <- model.matrix(fits[[1]])
  block <- function(j, k) {
    w <- fitted(fits[[max(j, k)]]) * (1 - fitted(fits[[min(j, k)]]))
    (vcov(fits[[j]]) %*% crossprod(design, design * w) %*% vcov(fits[[k]]))[-1, -1]
  }
  cuts <- seq_along(fits)
  covariance <- do.call(rbind, lapply(cuts, function(j) do.call(cbind, lapply(cuts, block, j = j))))
  slopes <- sapply(fits, coef)[-1, ]
  for (term in c("all", names(x))) {
    contrasts <- diff(diag(length(cuts))) %x% diag(ncol(x))[term == "all" | names(x) == term, , drop = FALSE]
    gaps <- c(contrasts %*% c(slopes))
    v[[paste0(name, ".brant.", term)]] <<- mahalanobis(gaps, FALSE, contrasts %*% covariance %*% t(contrasts))
    v[[paste0(name, ".brant_df.", term)]] <<- length(gaps)
    if (term != "all") v[[paste0(name, ".cut_slopes.", term)]] <<- slopes[term, ]
  }
}
brant("intent", graduate$apply, graduate[c("pared", "public", "gpa")])

candidates <- read("05-ordinal", "candidates.csv")
candidates$result <- ordered(candidates$result, c("fail", "pass", "good", "top"))
brant("grades", candidates$result, candidates[c("gcse", "female")])
steps_out <- function(m, rows) abs(as.integer(predict(m, rows)) - as.integer(rows$result))
grades <- tight_polr(result ~ gcse + female, candidates)
v$accuracy <- mean(steps_out(grades, candidates) == 0)
v$within_one <- mean(steps_out(grades, candidates) <= 1)
men <- tight_polr(result ~ gcse, subset(candidates, female == 0))
v$held_out_accuracy <- mean(steps_out(men, subset(candidates, female == 1)) == 0)

hsb <- read("06-multinomial", "hsb.csv")
hsb$ses <- factor(hsb$ses, c("low", "middle", "high"))
hsb$prog <- factor(hsb$prog)
track <- tight_multinom(prog ~ ses + write, hsb)
v$table <- coef(track)[, c("seshigh", "write")]
b <- coef(track)["vocational", "write"]
v$multinomial_z <- b / summary(track)$standard.errors["vocational", "write"]
v$multinomial_chi2 <- v$multinomial_z^2
v$multinomial_p <- 2 * pnorm(-abs(v$multinomial_z))
v$multinomial_interval <- confint(track)["write", , "vocational"]
v$risk_ratio <- exp(b)
v$risk_ratio_per <- exp(10 * b)
v$risk_ratio_interval <- exp(confint(track, level = 0.9)["seshigh", , "general"])
v$percent_change <- 100 * expm1(b)
rebased <- tight_multinom(relevel(prog, "general") ~ ses + write, hsb)
v$contrast <- v$other_baseline <- coef(rebased)["vocational", "write"]
v$ratio <- exp(v$contrast)
p <- predict(track, data.frame(ses = "middle", write = 45), "probs")
v$softmax <- v$softmax_of_etas <- v$softmax_rebased <- v$multinomial_probabilities <- p
v$one_softmax <- p["general"]
v$etas <- log(p[-1] / p[1])
v$one_eta <- v$etas["vocational"]
v$softmax_at_means <- predict(track, data.frame(ses = "high", write = mean(hsb$write)), "probs")
v$multinomial_accuracy <- mean(predict(track) == hsb$prog)
test <- anova(tight_multinom(prog ~ write, hsb), track)
v$lr_statistic <- test$`LR stat.`[2]
v$lr_df <- test$`   Df`[2]
v$lr_p <- test$`Pr(Chi)`[2]

write_values(v, "categories")

source("../common.R")
v <- list()

loans <- read("04-classification", "loans.csv")
wines <- read("03-inference-and-fit", "wines.csv")
train <- subset(loans, split == "train")
test <- subset(loans, split == "test")
risk <- tight_glm(default ~ int_rate + inquiries + utilisation, binomial, train)
# One predictor with few values, so that many rows tie.
tied <- tight_glm(good ~ alcohol, binomial, wines)

hosmer_lemeshow <- function(y, p, group) {
  observed <- rowsum(cbind(y, 1 - y), group)
  expected <- rowsum(cbind(p, 1 - p), group)
  sum((observed - expected)^2 / expected)
}
by_quantiles <- function(p, g) cut(p, unique(quantile(p, 0:g / g)), include.lowest = TRUE)
# Rows left over go one each to the first groups.
by_size <- function(p, g) sort(rep_len(1:g, length(p)))[rank(p, ties.method = "first")]

score <- function(name, m, rows, y, threshold) {
  p <- predict(m, rows, type = "response")
  flagged <- p >= threshold
  curve <- pROC::roc(y, p, levels = 0:1, direction = "<")
  at <- pROC::coords(curve, threshold, input = "threshold", ret = "all", transpose = FALSE)
  deciles <- hosmer_lemeshow(y, p, by_quantiles(p, 10))
  figures <- list(
    matrix = t(table(y, flagged)), tn = at$tn, fp = at$fp, fn = at$fn, tp = at$tp,
    accuracy = at$accuracy, precision = at$precision, recall = at$recall,
    specificity = at$specificity, false_positive_rate = at$fpr,
    f1 = 1 / mean(1 / c(at$precision, at$recall)), majority_baseline = max(proportions(table(y))),
    cost = sum(ifelse(y == 1, 9 * !flagged, 2 * flagged)), auc = pROC::auc(curve),
    hl = deciles, hl_p = pchisq(deciles, 8, lower.tail = FALSE),
    hl_8 = hosmer_lemeshow(y, p, by_quantiles(p, 8)),
    hl_equal = hosmer_lemeshow(y, p, by_size(p, 10)),
    hl_equal_12 = hosmer_lemeshow(y, p, by_size(p, 12))
  )
  v[paste0(name, ".", names(figures))] <<- figures
}
score("train", risk, train, train$default, 0.1)
score("test", risk, test, test$default, 0.15)
score("tied", tied, wines, wines$good, 0.5)
v$hl_df_12 <- 12 - 2

write_values(v, "classification")

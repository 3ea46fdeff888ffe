# Shared by topics/*.R, which run from their own folder: Rscript counts.R
library(MASS)
options(warn = 2)

read <- function(folder, name) read.csv(file.path("../../../source", folder, "data", name))

# glm takes its covariance from the weights before the last step, so start again at the solution.
tight_glm <- function(formula, family, data, ...) {
  control <- glm.control(epsilon = 1e-12, maxit = 100)
  start <- coef(do.call(glm, list(formula, family, data, control = control, ...)))
  do.call(glm, list(formula, family, data, start = start, control = control, ...))
}

tight_nb <- function(formula, data) {
  do.call(glm.nb, list(formula, data, control = glm.control(epsilon = 1e-12, maxit = 100)))
}

# polr differences its gradient for the Hessian, and the default step is too coarse for 1e-6.
tight_polr <- function(formula, data, ...) {
  rough <- polr(formula, data, ...)
  start <- c(coef(rough), rough$zeta)
  control <- list(reltol = 0, maxit = 10000, ndeps = rep(1e-5, length(start)))
  do.call(polr, list(formula, data, start = start, Hess = TRUE, control = control, ...))
}

tight_multinom <- function(formula, data) {
  settings <- list(reltol = 0, abstol = 0, maxit = 10000, Hess = TRUE, trace = FALSE)
  fit <- function(...) do.call(nnet::multinom, c(list(formula, data, ...), settings))
  # Its optimiser stalls near 1e-6 on unscaled predictors, so finish with a Newton step.
  m <- fit()
  y <- model.response(model.frame(formula, data))
  score <- crossprod(model.matrix(formula, data), (nnet::class.ind(y) - fitted(m))[, -1])
  settings$maxit <- 0
  fit(Wts = c(rbind(0, cbind(0, t(coef(m)) + c(vcov(m) %*% c(score))))))
}

# One line for each case. A matrix is written by columns and fitmark's are read by rows: use t().
write_values <- function(values, topic) {
  numbers <- lapply(values, as.numeric)
  stopifnot(lengths(numbers) > 0, is.finite(unlist(numbers)))
  text <- sapply(numbers, function(x) paste(sprintf("%.15g", x), collapse = ", "))
  lines <- paste0('"', names(values), '": [', text, "]", collapse = ",\n")
  writeLines(c("{", lines, "}"), paste0(topic, ".json"))
}

source("../common.R")
suppressMessages({library(pscl); library(survival)})
v <- list()

rand <- read("09-exam", "rand.csv")
hsb <- read("06-multinomial", "hsb.csv")
person <- data.frame(coinsurance = 25, chronic = 10)

# pscl's optimiser stalls near 1e-5, so finish with Newton steps on its own scores and Hessian.
tight <- function(fitter, control, formula, ...) {
  fit <- function(start, maxit) {
    settings <- control(reltol = 1e-15, maxit = maxit, start = start)
    m <- suppressWarnings(fitter(formula, rand, ..., control = settings))
  }
  m <- fit(NULL, 10000)
  k <- lengths(m$coefficients)
  free <- !is.null(m$theta) && length(m$theta) > 0
  as_start <- function(p) {
    theta <- if (free) c(count = exp(unname(p[sum(k) + 1])))
    list(count = p[1:k[1]], zero = p[k[1] + 1:k[2]], theta = theta)
  }
  p <- c(coef(m), if (free) log(m$theta))
  size <- c(sqrt(diag(vcov(m))), if (free) m$SE.logtheta)
  height <- function(u) fit(as_start(p + u * size), 0)$loglik
  slope <- function(u, h = 1e-3) apply(diag(h, length(p)), 1, function(e) height(u + e) - height(u - e)) / (2 * h)
  information <- -optimHess(0 * p, height, function(u) slope(u, 0.01), control = list(ndeps = 0.01 + 0 * p))
  m <- fit(as_start(p + size * solve(information, slope(0 * p))), 0)
  m$errors <- size * sqrt(diag(solve(information)))
  m
}
inflated <- function(...) tight(zeroinfl, zeroinfl.control, ...)
hurdled <- function(...) tight(hurdle, hurdle.control, ...)

m <- list(
  zip = inflated(visits ~ coinsurance + chronic | chronic),
  zip_probit = inflated(visits ~ coinsurance + chronic | chronic, link = "probit"),
  zinb = inflated(visits ~ chronic | coinsurance, dist = "negbin"),
  hurdle = hurdled(visits ~ coinsurance + chronic, zero.dist = "poisson"),
  hurdle_nb = hurdled(visits ~ coinsurance + chronic | chronic, dist = "negbin")
)
for (name in names(m)) {
  fit <- m[[name]]
  p <- predict(fit, type = "prob", at = 0:2)
  figures <- list(
    coefficients = coef(fit), se = fit$errors[match("count_chronic", names(coef(fit)))], aic = AIC(fit),
    mean = predict(fit, person), two = predict(fit, person, "prob", at = 0:2)[3],
    some = 1 - mean(rowSums(p)), zeros = sum(p[, 1]), residual = residuals(fit, "pearson")[8]
  )
  v[paste0(name, ".", names(figures))] <- figures
}

v$zip.excess <- predict(m$zip, person, "zero")
v$zip.odds_ratio <- exp(coef(m$zip)["zero_chronic"])
v$zip.rate_ratio <- exp(coef(m$zip)["count_chronic"])
null <- zeroinfl(visits ~ 1 | 1, rand)
v$zip.null <- logLik(null)
v$zip.df <- df.residual(null) - df.residual(m$zip)
plain <- tight_glm(visits ~ coinsurance + chronic, poisson, rand)
own <- cbind(seq_len(nrow(rand)), rand$visits + 1)
gaps <- log(predprob(m$zip)[own] / predprob(plain)[own])
v$zip.vuong <- sqrt(nrow(rand)) * mean(gaps) / sd(gaps)
moved <- function(h) mean(predict(m$zip, transform(rand, chronic = chronic + h)))
v$zip.effect <- (moved(1e-4) - moved(-1e-4)) / 2e-4
v$zinb.theta <- m$zinb$theta
v$hurdle_nb.theta <- m$hurdle_nb$theta

# A hurdle's count part is the truncated model.
v$truncated.coefficients <- coef(m$hurdle, "count")
v$truncated_nb.coefficients <- coef(m$hurdle_nb, "count")
v$truncated.mean <- predict(m$hurdle, person) / (1 - predict(m$hurdle, person, "prob", at = 0:1)[1])

matched <- clogit(I(prog == "academic") ~ ses + strata(write), hsb, eps = 1e-11)
v$matched.coefficients <- coef(matched)
v$matched.se <- sqrt(vcov(matched)[1, 1])
v$matched.odds_ratio <- exp(coef(matched)[1])
v$matched.lr <- 2 * diff(matched$loglik)
v$matched.aic <- AIC(matched)

write_values(v, "zeros")

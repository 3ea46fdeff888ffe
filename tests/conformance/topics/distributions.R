source("../common.R")
v <- list()

v$geometric_exactly <- dgeom(3, 0.35)
v$binomial_exactly <- dbinom(3, 8, 0.35)
v$negative_binomial_exactly <- dnbinom(20, 10, 0.35)
v$poisson_exactly <- dpois(5, 6)
v$poisson_one_period <- dpois(1, 2)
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

write_values(v, "distributions")

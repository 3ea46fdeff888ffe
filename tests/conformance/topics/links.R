source("../common.R")
suppressMessages({library(sandwich); library(splines); library(lmtest)})
v <- list()

wines <- read("03-inference-and-fit", "wines.csv")
graduate <- read("05-ordinal", "graduate.csv")
graduate$apply <- ordered(graduate$apply, c("unlikely", "somewhat likely", "very likely"))
graduate$w <- 1 + 2 * graduate$public
hsb <- read("06-multinomial", "hsb.csv")
schools <- read("08-proportions-and-families", "schools.csv")
rand <- read("09-exam", "rand.csv")
wine <- data.frame(alcohol = 11, sulphates = 0.6)
se <- function(V, term) sqrt(V[term, term])
# A table of counts means its rows, repeated.
repeated <- graduate[rep(seq_len(nrow(graduate)), graduate$w), ]

good <- good ~ alcohol + sulphates
m <- list(
  probit = tight_glm(good, binomial("probit"), wines),
  cloglog = tight_glm(good, binomial("cloglog"), wines),
  log = tight_glm(any_visit ~ coinsurance, binomial("log"), rand),
  identity = tight_glm(any_visit ~ coinsurance, binomial("identity"), rand),
  grouped = tight_glm(cbind(a_grades, entries - a_grades) ~ pct_strong, binomial("probit"), schools),
  ordered_probit = tight_polr(apply ~ pared + gpa, graduate, method = "probit"),
  ordered_cloglog = tight_polr(apply ~ pared + gpa, graduate, method = "cloglog"),
  spline = tight_glm(good ~ bs(alcohol, df = 4) + sulphates, binomial, wines),
  weighted_logit = tight_glm(pared ~ gpa, binomial, graduate, weights = graduate$w),
  weighted_linear = lm(gpa ~ pared, graduate, weights = w),
  weighted_ordinal = tight_polr(apply ~ pared + gpa, repeated),
  weighted_multinomial = tight_multinom(prog ~ write, hsb[rep(seq_len(nrow(hsb)), hsb$write %/% 20), ])
)
for (name in names(m)) {
  v[[paste0(name, ".coefficients")]] <- coef(m[[name]])
  v[[paste0(name, ".log_likelihood")]] <- logLik(m[[name]])
}

p <- v$probit.probability <- predict(m$probit, wine, "response")
v$probit.odds <- p / (1 - p)
v$probit.log_odds <- qlogis(p)
v$probit.crossing <- uniroot(function(x) {
  predict(m$probit, data.frame(alcohol = x, sulphates = 0.6), "response") - 0.3
}, c(8, 15), tol = 1e-12)$root
v$probit.se_in_r <- se(vcov(m$probit), "alcohol")
eta <- predict(m$probit, wine, se.fit = TRUE)
v$probit.interval_in_r <- pnorm(eta$fit + qnorm(c(0.025, 0.975)) * eta$se.fit)
v$cloglog.se <- se(vcov(m$cloglog), "alcohol")
v$cloglog.probability <- predict(m$cloglog, wine, "response")
v$cloglog.hazard_ratio <- exp(coef(m$cloglog)["alcohol"])
v$log.risk_ratio <- exp(25 * coef(m$log)[2])
v$identity.probability <- predict(m$identity, data.frame(coinsurance = 50), "response")
v$grouped.se <- se(vcov(m$grouped), "pct_strong")
for (name in c("ordered_probit", "ordered_cloglog")) {
  v[[paste0(name, ".se")]] <- se(vcov(m[[name]]), "gpa")
  v[[paste0(name, ".probabilities")]] <- predict(m[[name]], data.frame(pared = 1, gpa = 3), "probs")
}
v$ordered_probit.slopes <- sapply(1:2, function(cut) {
  graduate$above <- as.integer(graduate$apply) > cut
  coef(tight_glm(above ~ pared + gpa, binomial("probit"), graduate))["gpa"]
})
v$printed.probability <- pnorm(-1.2 + 0.4 * 2)
v$printed.count <- dnbinom(2, size = 1 / 0.8, mu = exp(0.7))

v$spline.probability <- predict(m$spline, wine, "response")
v$spline.wald <- waldtest(m$spline, tight_glm(good ~ sulphates, binomial, wines), test = "Chisq")$Chisq[2]
v$natural.probability <- predict(tight_glm(good ~ ns(alcohol, knots = c(10, 11)), binomial, wines), wine, "response")

v$weighted_logit.se <- se(vcov(m$weighted_logit), "gpa")
v$weighted_logit.df_in_r <- df.residual(m$weighted_logit)
v$weighted_logit.n <- nrow(repeated)
p <- predict(m$weighted_logit, repeated, "response")
v$weighted_logit.auc <- pROC::auc(repeated$pared, p, direction = "<", quiet = TRUE)
v$weighted_logit.matrix <- t(table(repeated$pared, p > 0.15))
v$weighted_logit.at_means <- predict(m$weighted_logit, data.frame(gpa = mean(repeated$gpa)), "response")
v$weighted_linear.se <- se(vcov(m$weighted_linear), "pared")
v$weighted_ordinal.se <- se(vcov(m$weighted_ordinal), "gpa")
v$weighted_ordinal.bic <- BIC(m$weighted_ordinal)
v$sampling_weights <- se(sandwich(m$weighted_logit), "gpa")

visits <- visits ~ coinsurance + chronic
line <- lm(visits, rand)
counts <- tight_glm(visits, poisson, rand)
for (kind in c("HC0", "HC1", "HC2", "HC3")) {
  v[[paste0("linear.", kind)]] <- se(vcovHC(line, kind), "chronic")
  v[[paste0("poisson.", kind, "_in_r")]] <- se(vcovHC(counts, kind), "chronic")
}
v$linear.cluster <- se(vcovCL(line, rand$chronic), "chronic")
v$poisson.cluster <- se(vcovCL(counts, rand$chronic), "chronic")
v$poisson.cluster_adjusted <- se(vcovCL(counts, rand$chronic, type = "HC1"), "chronic")
v$probit.HC1_in_r <- se(vcovHC(m$probit, "HC1"), "alcohol")
v$negative_binomial.HC1_in_r <- se(vcovHC(tight_nb(visits, rand), "HC1"), "chronic")
v$ordinal.HC0 <- se(sandwich(tight_polr(apply ~ pared + gpa, graduate)), "gpa")

write_values(v, "links")

source("../common.R")
suppressMessages({library(emmeans); library(lmtest); library(splines)})
v <- list()

wines <- read("03-inference-and-fit", "wines.csv")
graduate <- read("05-ordinal", "graduate.csv")
graduate$apply <- ordered(graduate$apply, c("unlikely", "somewhat likely", "very likely"))
hsb <- read("06-multinomial", "hsb.csv")
hsb$academic <- as.integer(hsb$prog == "academic")
motor <- read("07-counts", "insurance.csv")
rand <- read("09-exam", "rand.csv")

crossed <- tight_glm(academic ~ ses * write, binomial, hsb)
curved <- tight_glm(good ~ alcohol + I(alcohol^2) + log(sulphates), binomial, wines)
plain <- tight_glm(good ~ alcohol + sulphates, binomial, wines)
ordered <- tight_polr(apply ~ pared + gpa, graduate)
hsb$prog <- factor(hsb$prog)
choice <- tight_multinom(prog ~ ses + write, hsb)
rate <- claims ~ city + young + offset(log(holders))
claims <- tight_glm(rate, poisson, motor)
quasi <- tight_glm(rate, quasipoisson, motor)
line <- lm(write ~ ses + prog, hsb)

# Everything here goes through R's own predict(), on a copy of the model with other estimates.
with_estimates <- function(m, by) {
  if (inherits(m, "polr")) {
    k <- seq_along(m$coefficients)
    m$coefficients <- m$coefficients + by[k]
    m$zeta <- m$zeta + by[-k]
  } else if (inherits(m, "multinom")) {
    m$wts[m$wts != 0] <- m$wts[m$wts != 0] + by
  } else m$coefficients <- m$coefficients + by
  m
}
average <- function(m, rows) colMeans(as.matrix(predict(m, rows, type = if (inherits(m, "glm")) "response" else "probs")))
set <- function(rows, ...) { rows[names(list(...))] <- list(...); rows }
slope <- function(m, rows, name, h = 1e-4 * sd(m$data[[name]])) {
  moved <- function(by) { rows[[name]] <- rows[[name]] + by; average(m, rows) }
  (moved(h) - moved(-h)) / (2 * h)
}
record <- function(name, m, f) {
  root <- chol(vcov(m))
  slopes <- apply(1e-3 * root, 1, function(by) f(with_estimates(m, by)) - f(with_estimates(m, -by))) / 2e-3
  v[[name]] <<- f(m)
  v[[paste0(name, ".se")]] <<- sqrt(rowSums(rbind(slopes)^2))
}
record("average", crossed, function(m) slope(m, hsb, "write"))
record("factor", crossed, function(m) average(m, set(hsb, ses = "low")) - average(m, set(hsb, ses = "high")))
record("partly_set", crossed, function(m) slope(m, set(hsb, ses = "low"), "write"))
record("profile", crossed, function(m) slope(m, data.frame(ses = "low", write = 50), "write"))
record("prediction", crossed, function(m) average(m, set(hsb, ses = "low")))
record("means", plain, function(m) slope(m, as.data.frame(t(colMeans(wines))), "alcohol"))
record("square", curved, function(m) slope(m, wines, "alcohol"))
record("through_log", curved, function(m) slope(m, wines, "sulphates"))
record("per_log", curved, function(m) mean(dlogis(predict(m, wines))) * coef(m)[4])
record("pair", curved, function(m) average(m, set(wines, alcohol = 12)) - average(m, set(wines, alcohol = 10)))
record("sd", curved, function(m) average(m, transform(wines, alcohol = alcohol + sd(alcohol))) - average(m, wines))
record("subgroup", plain, function(m) 2 * slope(m, subset(wines, sulphates > 0.7), "alcohol"))
record("counts", claims, function(m) average(m, set(motor, young = 1)) - average(m, set(motor, young = 0)))
record("ordered", ordered, function(m) slope(m, graduate, "gpa", 1e-4))
record("ordered_dummy", ordered, function(m) (average(m, set(graduate, pared = 1)) - average(m, set(graduate, pared = 0)))[3])
record("choice", choice, function(m) slope(m, hsb, "write", 1e-3))
record("turning", curved, function(m) -coef(m)[2] / (2 * coef(m)[3]))
record("trade", plain, function(m) coef(m)[2] / coef(m)[3])
v$per_sd <- coef(tight_glm(good ~ scale(alcohol) + sulphates, binomial, wines))[2]
v$fully_standardized <- v$per_sd / sqrt(var(predict(plain)) + pi^2 / 3)
v$steepness <- coef(plain)[2] * dlogis(qlogis(0.2))
v$threshold <- diff(tapply(wines$good, wines$alcohol > 11, mean))
v$every <- mean(dlogis(predict(plain))) * coef(plain)[-1]
v$spline <- slope(tight_glm(good ~ bs(alcohol, df = 4), binomial, wines), data.frame(alcohol = 11), "alcohol")
v$average.interval <- v$average + qnorm(c(0.025, 0.975)) * v$average.se
v$average.p <- 2 * pnorm(-abs(v$average / v$average.se))

dose <- dose.p(tight_glm(good ~ alcohol, binomial, wines), p = 0.4)
v$crossing <- dose
v$crossing.se <- attr(dose, "SE")
gap <- summary(contrast(emmeans(crossed, "ses", at = list(write = 50), data = hsb), list(c(-1, 1, 0))))
v$combination <- gap$estimate
v$combination.se <- gap$SE
v$level_at <- exp(gap$estimate)
trend <- summary(emtrends(crossed, "ses", "write", data = hsb))[2, ]
v$ratio_at <- exp(10 * trend$write.trend)
v$ratio_at.interval <- exp(10 * c(trend$asymp.LCL, trend$asymp.UCL))
v$ratio_on_curve <- exp(diff(predict(curved, data.frame(alcohol = c(10, 12), sulphates = 1))))

test <- waldtest(crossed, tight_glm(academic ~ ses + write, binomial, hsb), test = "Chisq")
v$wald <- test$Chisq[2]
v$wald.p <- test$`Pr(>Chisq)`[2]
ses <- grep("ses", colnames(vcov(choice)))
b <- c(t(coef(choice)))[ses]
v$wald.equations <- b %*% solve(vcov(choice)[ses, ses], b)
v$wald.df <- length(ses)
v$wald.equal <- coef(summary(tight_glm(claims ~ city + I(city + young) + offset(log(holders)), poisson, motor)))[2, 3]^2
v$wald.f_in_r <- v$f.p <- anova(lm(write ~ prog, hsb), line)$`Pr(>F)`[2]
v$f <- anova(tight_glm(claims ~ offset(log(holders)), quasipoisson, motor), quasi, test = "F")$F[2]
gain <- logLik(glm.nb(write ~ 1, hsb, control = glm.control(1e-10, 100))) - logLik(tight_glm(write ~ 1, poisson, hsb))
v$boundary <- pchisq(2 * gain, 1, lower.tail = FALSE) / 2

# confint interpolates along the profile, so give it small steps.
fine <- function(m, term, level = 0.95) confint(profile(m, term, alpha = 0.01, maxsteps = 400, del = 0.015), term, level)
v$profile.logit <- fine(crossed, "write")
v$profile.ratio <- exp(fine(claims, "young", 0.9))
v$profile.quasi <- fine(quasi, "young")
v$profile.nb_in_r <- fine(tight_nb(visits ~ chronic, rand), "chronic")
# polr's profile refits too loosely for 1e-6, so find the limits directly.
excess <- function(b) {
  held <- polr(apply ~ pared + offset(b * gpa), graduate, control = list(reltol = 1e-15, maxit = 5000))
  deviance(held) - deviance(ordered) - qchisq(0.95, 1)
}
v$profile.ordered <- exp(sapply(c(-1, 1), function(side) uniroot(excess, coef(ordered)["gpa"] + c(0, side), tol = 1e-10)$root))

eta <- predict(claims, data.frame(city = 1, young = 0, holders = 200), se.fit = TRUE)
v$count_interval <- exp(eta$fit + qnorm(c(0.025, 0.975)) * eta$se.fit)
counts <- table(hsb$prog, predict(choice))
v$table <- t(counts)
v$table.accuracy <- mean(hsb$prog == predict(choice))
v$table.recall <- prop.table(counts, 1)[3, 3]
v$deviance_residuals <- residuals(claims)
v$standardized_residuals <- rstandard(claims, type = "pearson")
v$leverages <- hatvalues(claims)
v$cooks_distances <- cooks.distance(claims)
v$brier <- mean(residuals(plain, "response")^2)
v$r_squared <- summary(line)$r.squared
v$r_squared.correlation <- cor(motor$claims, fitted(claims))^2
v$r_squared.deviance <- 1 - deviance(claims) / claims$null.deviance
v$r_squared.tjur <- diff(tapply(fitted(plain), wines$good, mean))
explained <- sum(scale(predict(plain), scale = FALSE)^2)
v$r_squared.latent <- explained / (explained + nrow(wines) * pi^2 / 3)

write_values(v, "effects")

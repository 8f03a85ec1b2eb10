# Fit each column of the file Z on the file X, write the fitted values, and print the CPU seconds.
suppressMessages(library(mgcv))
X <- read.table("X")
model <- reformulate(sprintf("s(%s, bs = 'cr')", names(X)), "z")
fit <- switch(commandArgs(TRUE),
  gam = function(z) fitted(gam(model, data = cbind(X, z), method = "REML")),
  bam = function(z) fitted(bam(model, data = cbind(X, z), discrete = TRUE))
)
Z <- read.table("Z")
invisible(fit(Z[[1]])) # the first call loads code
seconds <- system.time(values <- sapply(Z, fit))
write.table(values, "fitted", row.names = FALSE, col.names = FALSE)
cat(seconds[["user.self"]] + seconds[["sys.self"]])

# Cox fits with their checks. Arguments: a table of terms, time and dead; the number of fits.
library(survival)
arguments <- commandArgs(trailingOnly = TRUE)
patients <- read.csv(arguments[1])
used <- system.time(for (i in seq_len(as.integer(arguments[2]))) {
  cox.zph(coxph(Surv(time, dead) ~ ., patients, x = TRUE), transform = "rank")
})
cat(used[["user.self"]] + used[["sys.self"]], "\n")

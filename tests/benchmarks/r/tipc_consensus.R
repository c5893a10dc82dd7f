# Consensus clustering for k up to 10. Argument: a CSV of z-scores with a row a patient.
suppressPackageStartupMessages(library(ConsensusClusterPlus))
profiles <- t(as.matrix(read.csv(commandArgs(TRUE)[1])))
pdf(NULL)
seconds <- system.time(suppressMessages(
  ConsensusClusterPlus(profiles, maxK = 10, reps = 50, pItem = 0.8, distance = "pearson", seed = 1)
))
cat(seconds[["user.self"]] + seconds[["sys.self"]], "\n")

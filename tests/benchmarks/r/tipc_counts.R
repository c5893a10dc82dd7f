# Hexagon counts as the TIPC package makes them: hextess and quadratcount for each size, grid and
# cell type. Argument: a CSV of core, x, y (in µm) and type.
suppressPackageStartupMessages(library(spatstat.geom))
cells <- read.csv(commandArgs(TRUE)[1])
shifts <- list(c(0, 0), c(-1, 0), c(1, 0), c(0, 1), c(0, -1))

count_core <- function(core) {
  box <- owin(range(core$x), range(core$y))
  patterns <- lapply(split(core, core$type), function(p) ppp(p$x, p$y, box, check = FALSE))
  for (side in seq(30, 50, 5)) for (shift in shifts) for (pattern in patterns) {
    quadratcount(pattern, tess = hextess(box, side, offset = side * shift))
  }
}
seconds <- system.time(suppressWarnings(lapply(split(cells, cells$core), count_core)))
cat(seconds[["user.self"]] + seconds[["sys.self"]], "\n")

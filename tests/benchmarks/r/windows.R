# Clark-Evans test, and a Thomas fit where it rejects, in the listed windows.
# Arguments: cells.csv (x, y), windows.csv (x0_um, y0_um), and outline.csv (x, y) to clip to.
suppressMessages(library(spatstat))
files <- commandArgs(trailingOnly = TRUE)
cells <- read.csv(files[1])
windows <- read.csv(files[2])
outline <- if (length(files) > 2) owin(poly = as.list(read.csv(files[3])))

analyse <- function(x0, y0) {
  window <- owin(c(x0, x0 + 500), c(y0, y0 + 500))
  if (!is.null(outline)) window <- intersect.owin(outline, window)
  own <- cells[cells$x >= x0 & cells$x < x0 + 500 & cells$y >= y0 & cells$y < y0 + 500, ]
  own <- own[inside.owin(own$x, own$y, window), ]
  pattern <- ppp(own$x, own$y, window = window, check = FALSE)
  p <- clarkevans.test(pattern, correction = "none", alternative = "clustered")$p.value
  if (p <= 0.05) {
    r <- seq(0, 125, length.out = 513)
    kppm(pattern, ~1, "Thomas", statargs = list(r = r, correction = "isotropic"))
  }
}

invisible(analyse(windows$x0_um[1], windows$y0_um[1]))
time <- system.time(for (i in seq_len(nrow(windows))) analyse(windows$x0_um[i], windows$y0_um[i]))
cat(time[["user.self"]] + time[["sys.self"]], "\n")

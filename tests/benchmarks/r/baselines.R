# Nearest tumor cell, G-cross, L-cross and Morisita-Horn in each image's bounding box.
# Argument: cells.csv (image, x, y, type).
suppressMessages({
  library(spatstat)
  library(vegan)
})
cells <- read.csv(commandArgs(trailingOnly = TRUE)[1])
images <- split(cells, cells$image)
r <- seq(0, 20, length.out = 513)

morisita_horn <- function(own, window, side) {
  square <- floor((own$x - window$xrange[1]) / side) * 1e4 + floor((own$y - window$yrange[1]) / side)
  1 - vegdist(unclass(table(own$type, square)), "horn")
}

analyse <- function(image) {
  window <- owin(range(image$x), range(image$y))
  own <- image[image$type %in% c("tumor", "immune"), ]
  pattern <- ppp(own$x, own$y, window = window, marks = factor(own$type), check = FALSE)
  mean(nncross(pattern[own$type == "immune"], pattern[own$type == "tumor"], what = "dist"))
  Gcross(pattern, "tumor", "immune", r = r, correction = c("none", "rs", "km"))
  Lcross(pattern, "tumor", "immune", r = r, correction = c("isotropic", "translate", "border"))
  for (side in c(5, 50)) morisita_horn(own, window, side)
}

invisible(analyse(images[[1]]))
time <- system.time(for (image in images) analyse(image))
cat(time[["user.self"]] + time[["sys.self"]], "\n")

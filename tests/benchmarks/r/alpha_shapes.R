# The paper's search with alphahull: raise alpha from 10 until the shape is one ring around every cell.
# Argument: a CSV of x_um, y_um and cluster. Prints CPU seconds, or NaN without alphahull.
if (!requireNamespace("alphahull", quietly = TRUE)) {
  cat("NaN\n")
  quit()
}
cells <- read.csv(commandArgs(trailingOnly = TRUE)[1])

is_one_ring <- function(edges) {
  ends <- c(edges[, "ind1"], edges[, "ind2"])
  if (length(ends) < 6 || any(table(ends) != 2)) return(FALSE)
  reached <- ends[1]
  repeat {
    touching <- edges[, "ind1"] %in% reached | edges[, "ind2"] %in% reached
    if (sum(touching) < length(reached) + 1) return(all(touching))
    reached <- unique(ends[c(touching, touching)])
  }
}

first_alpha <- function(xy) {
  mesh <- alphahull::delvor(xy)
  for (alpha in 10:5000) {
    shape <- alphahull::ashape(mesh, alpha = alpha)
    on_ring <- all(shape$alpha.extremes %in% shape$edges[, c("ind1", "ind2")])
    if (on_ring && is_one_ring(shape$edges)) return(alpha)
  }
}

groups <- lapply(split(cells[c("x_um", "y_um")], cells$cluster), as.matrix)
used <- system.time(alphas <- sapply(groups, first_alpha))
cat("median alpha", median(alphas), "\n", used[["user.self"]] + used[["sys.self"]], "\n")

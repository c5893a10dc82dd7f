"""Papers that more than one section cites."""

GONG = (
    "Gong C, et al. Quantitative characterization of CD8+ T cell clustering and spatial "
    "heterogeneity in solid tumors. Front Oncol 2019;8:649."
)

# The simulated cohort. Lengths are in µm, densities in cells per mm², and times in years.
demo_patients: 150

tissue:
  cores: {2: 0.2, 3: 0.6, 4: 0.2}   # the chance of each number of cores
  core_radius_um: [275, 325]
  tumor_per_mm2: 8300
  stroma_per_mm2: 4600
  holes_per_core: 0.7
  hole_radius_um: [45, 75]
  # Standard deviations on the log scale (logit for the tumor share).
  between_patients: {tumor_share: 0.2, nest: 0.15, immune: 0.2, cellularity: 0.08}
  between_cores: {tumor_share: 0.25, nest: 0.1, immune: 0.15, cellularity: 0.04}

# tumor_share, nest_um: the share of tissue in tumor nests, and their scale
# scattered_*:          immune cells that lie singly in the nests and in the stroma
# aggregates_*:         immune aggregates per mm² of each, of aggregate_cells within aggregate_um
# hazard_ratio:         for relapse, and so for death from cancer
# response, msi, late:  chances of a response, of MSI-high disease and of stage III or IV
patterns:
  cold, tumor-rich:
    {tumor_share: 0.75, nest_um: 50, scattered_tumor: 20, scattered_stroma: 55,
     aggregates_tumor: 0, aggregates_stroma: 2, aggregate_cells: 5, aggregate_um: 12,
     hazard_ratio: 1.0, response: 0.15, msi: 0.05, late: 0.6}
  cold, stroma-rich:
    {tumor_share: 0.25, nest_um: 40, scattered_tumor: 15, scattered_stroma: 25,
     aggregates_tumor: 0, aggregates_stroma: 1, aggregate_cells: 5, aggregate_um: 12,
     hazard_ratio: 1.2, response: 0.1, msi: 0.05, late: 0.6}
  hot and disperse:
    {tumor_share: 0.5, nest_um: 35, scattered_tumor: 800, scattered_stroma: 1100,
     aggregates_tumor: 3, aggregates_stroma: 10, aggregate_cells: 60, aggregate_um: 22,
     hazard_ratio: 0.25, response: 0.65, msi: 0.4, late: 0.35}
  hot, tumor-centric clustering:
    {tumor_share: 0.72, nest_um: 70, scattered_tumor: 160, scattered_stroma: 15,
     aggregates_tumor: 45, aggregates_stroma: 0, aggregate_cells: 4, aggregate_um: 14,
     hazard_ratio: 0.25, response: 0.6, msi: 0.35, late: 0.4}
  hot, stroma-centric clustering:
    {tumor_share: 0.27, nest_um: 70, scattered_tumor: 15, scattered_stroma: 150,
     aggregates_tumor: 0, aggregates_stroma: 45, aggregate_cells: 4, aggregate_um: 14,
     hazard_ratio: 1.1, response: 0.2, msi: 0.1, late: 0.55}
  hot and clustered:
    {tumor_share: 0.43, nest_um: 22, scattered_tumor: 95, scattered_stroma: 110,
     aggregates_tumor: 25, aggregates_stroma: 27, aggregate_cells: 3, aggregate_um: 14,
     hazard_ratio: 0.4, response: 0.45, msi: 0.2, late: 0.45}

outcomes:
  relapse_per_year: 0.16
  years_from_relapse_to_death: 1.5
  other_deaths_per_year: 0.02
  follow_up_years: [5, 14]
  late_stage_hazard_ratio: 1.8
  decade_of_age_hazard_ratio: 1.2
  density_doubling_hazard_ratio: 0.7   # used when density alone drives the outcomes
  missing_share: 0.03                  # of stage and of MSI

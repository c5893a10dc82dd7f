# A simulated cohort: $origin
# No real patient is in it. truth.csv has each patient's planted pattern.
# Run it with: tilscape run config.yaml
# Paths start at this file's folder.

title: a simulated cohort
slides: slides.tsv        # a row a slide: its patient, cell table and annotations
results_dir: results

cells:
  x: x
  y: y
  type: phenotype
  roi: core               # each core is measured by itself, then pooled by patient
  microns_per_unit: 1     # these coordinates are in µm; for pixels, give the pixel size

cell_types:
  tumor: [tumor]          # values of the column named by cells.type
  stroma: rest            # every other cell but the immune type in hand
  cd8: [CD8]
immune: [cd8]             # each type listed here is analysed in turn

# Without this key, every method that the inputs allow is run.
# analyses: [tipc, windows, clusters, spatil, inform, baselines]

regions:
  microns_per_unit: 1
  tumor: [Tumor]          # the label of the tumor outlines

clinical:
  file: clinical.csv
  patient: patient
  time_unit: years        # of the times and horizons below
  missing: [nd]

outcomes:
  # Death from cancer. Follow-up is cut at 10 years, and risk is predicted at 5.
  css:
    time: years
    event: status
    event_values: [died of cancer]
    competing_values: [died of other causes]
    horizon: 10
    predict_at: 5
  response: {column: recist, levels: [PD, SD, PR, CR], positive: [PR, CR]}
  # The table also allows these:
  # recurrence: {time: years_to_relapse, event: relapse, event_values: [yes], predict_at: 5}
  # rfs: {first_of: [recurrence, css]}

covariates:
  age: continuous
  sex: categorical
  stage: {levels: {early: [I, II], late: [III, IV]}, reference: early}

# associations: {unordered: [msi], readers: [til_grade_a, til_grade_b]}

tipc:
  hex_sizes_um: [30, 35, 40, 45, 50]   # side lengths to try
  hex_um: auto                         # chosen from the counts, never from outcomes
  max_k: 10
  k: stable                            # the number of subtypes: stable, paper or a number
  partners: [stroma]

seed: 0

# An example. Copy it beside your data, or let `tilscape init` draft one from your files.
# Every key is described in docs/config.md. Relative paths start at this file's folder.

slides: slides.tsv          # a row a slide
results_dir: results

cells:                      # for a vendor's export, the columns are recognised and may be left out
  x: X
  y: Y
  type: Phenotype
  roi: core                 # cores or fields, each with coordinates of its own
  microns_per_unit: 0.5     # required unless the file states its unit; never guessed
  ignore: [debris]          # objects that are not cells

cell_types:
  tumor: [tumor]            # a list: values of cells.type
  stroma: rest              # every typed cell that is neither tumor nor the immune type in hand
  cd3: [T cell]
  cd8_memory: {CD8: [CD8+], CD45RO: {min: 1.5}}   # a mapping: every column must match
immune: [cd3, cd8_memory]   # each is analysed in turn

# Left out, every method that the inputs allow is run.
analyses: [tipc, windows, clusters, spatil, inform, baselines]

rois: {min_cells: 100, min_tumor_cells: 20}       # ROIs left out are listed in slide_qc

regions:                    # the labels in the sheet's annotation files
  microns_per_unit: 0.5     # annotations are usually in pixels, even where cells are in µm
  tumor: [Tumor]
  exclude: [Necrosis]

clinical:                   # without it, features and subtypes are still found
  file: clinical.csv
  patient: patient
  time_unit: years          # of the times, horizons and predict_at below
  missing: [nd]

outcomes:
  survival: {time: years, event: died, event_values: [1], horizon: 10, predict_at: 5}
  response: {column: recist, levels: [PD, SD, PR, CR], positive: [PR, CR]}

covariates:                 # each costs a term, and a model needs 5 events a term
  age: continuous
  sex: categorical
  stage: {levels: {early: [I, II], late: [III, IV]}, reference: early}

tipc:
  hex_sizes_um: [30, 35, 40, 45, 50]
  hex_um: auto              # chosen from the counts, never from outcomes
  k: stable                 # the number of subtypes: stable, paper or a number

# model: ../discovery/results/model.json          # apply a frozen model and fit nothing
seed: 0

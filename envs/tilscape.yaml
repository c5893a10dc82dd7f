# One environment for the whole run. From the root of a clone:
#   conda env create --file envs/tilscape.yaml
name: tilscape
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement requirements.txt
      - --editable ..

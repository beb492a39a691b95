# From the checkout: conda env create -f environment.yml && conda activate glimpse
name: glimpse
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pytorch=2.13.0  # from conda, which takes a CUDA build only where there is a GPU
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]  # everything else, at the versions that made the published figures

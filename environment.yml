# From the checkout: conda env create -f environment.yml && conda activate glimpse
name: glimpse
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]  # every library, at the versions that are tested

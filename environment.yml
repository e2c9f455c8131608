# Everything comes from pip, at the versions that `make` installs:
# conda-forge pairs TensorFlow with a numpy that it does not support.
name: skelnb
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - -r requirements.txt
      - -e .

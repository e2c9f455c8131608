name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/cache@v6
        with:
          path: ~/.cache/skelnb/*.zip
          key: data-${{ hashFiles('skelnb/datasets/catalogue.py') }}
      # A notebook whose data cannot be downloaded is skipped, and named.
      - run: bash .ci/run --available

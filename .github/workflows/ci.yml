name: CI
on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  # Lint, types, the tests and a quick run of every notebook, on the synthetic data.
  quick:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    env:
      SKELNB_OFFLINE: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: make test ARGS="--ignore tests/test_notebooks.py"
      - run: make reproduce ARGS="--quick --no-book"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: quick-run-${{ matrix.python }}
          path: runs/
          retention-days: 14

  # All the tests, and the whole series against the committed tables. It fails if a data set cannot be downloaded.
  full:
    if: github.event_name != 'pull_request'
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
      - run: bash .ci/run
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: checked-run
          path: runs/
          retention-days: 14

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
    timeout-minutes: 45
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
      - run: make quick  # This includes the tests that read the notebooks without running them.
      - run: make test ARGS="-m slow --ignore tests/test_notebooks.py"
      - run: make reproduce ARGS="--quick --no-book"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: quick-run-${{ matrix.python }}
          path: runs/
          retention-days: 14

  # The tests, and the whole series against the committed tables. It fails if a data set cannot be downloaded.
  # Tests on samples of files that cannot be downloaded or redistributed are skipped.
  full:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/cache/restore@v6
        id: data
        with:
          path: ~/.cache/skelnb/*.zip
          key: data-${{ hashFiles('skelnb/datasets/catalogue.py') }}
          restore-keys: data-
      - run: make data
      - uses: actions/cache/save@v6 # Before the checks, so that a failing job does not download everything again.
        if: steps.data.outputs.cache-hit != 'true'
        with:
          path: ~/.cache/skelnb/*.zip
          key: ${{ steps.data.outputs.cache-primary-key }}
      - run: bash .ci/run
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: checked-run
          path: runs/
          retention-days: 14

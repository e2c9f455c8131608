# Other checks recompute only a slice of each long experiment. This one recomputes them all.
name: Long
on:
  schedule:
    - cron: "43 3 1 * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  long:
    runs-on: ubuntu-latest
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - run: make check ARGS=--long
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: long-run
          path: runs/
          retention-days: 45

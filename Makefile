PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: reproduce lint quick test check data lab book bench

reproduce: $(READY)  ## Regenerate every table and figure into runs/. Pass options as ARGS="--quick".
	$(BIN)/skelnb run $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

quick: lint  ## The tests that conftest.py does not mark as slow.
	$(BIN)/pytest -m "not slow" $(ARGS)

test: lint
	$(BIN)/pytest $(ARGS)

check: $(READY)  ## Compare regenerated tables with the committed ones.
	$(BIN)/skelnb check $(ARGS)

data: $(READY)  ## Download now what the lessons would fetch as they need it.
	$(BIN)/python -c "from skelnb.run.series import fetch_data, select; fetch_data(select([]))"

# Served from here, so that the notebooks' links to docs/ open. Only a trusted notebook's animations play.
lab: $(READY)
	$(BIN)/jupyter trust --log-level=ERROR notebooks/[0-9]*.ipynb > /dev/null
	$(BIN)/jupyter lab --LabApp.default_url=/lab/tree/notebooks $(ARGS)

book: $(READY)  ## Build the book from the committed notebooks, without running them.
	$(BIN)/skelnb book $(ARGS)

bench: $(READY) .venv-aeon/.installed
	$(BIN)/python -m benchmarks $(ARGS)

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("skelnb needs Python 3.11+: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	if [ -e .git ]; then git config diff.notebook.textconv "$(PYTHON) .ci/notebook_text.py"; fi
	touch $@

# aeon needs an older numba than skelnb does.
.venv-aeon/.installed: benchmarks/requirements-aeon.txt
	$(PYTHON) -m venv .venv-aeon
	.venv-aeon/bin/python -m pip install --quiet -r $<
	touch $@

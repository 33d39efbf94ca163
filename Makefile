PYTHON ?= python3
BIN := .venv/bin
# mypy and import-linter do not follow the editable install, so they get the package as a tree of links.
LINKS := build/links

.PHONY: run test lint bench docs clean

run: .venv/installed
	mkdir -p build
	$(BIN)/finetti papers --report build/papers.tex
	@echo "The report is build/papers.tex"

test: .venv/installed
	$(BIN)/pytest -n auto

lint: .venv/installed
	rm -rf $(LINKS) && mkdir -p $(LINKS)/finetti
	ln -s $(addprefix ../../../,$(wildcard api/*.py*) api/py.typed api/commands api/reading symbolic numeric derivations) $(LINKS)/finetti/
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MYPYPATH=$(LINKS) $(BIN)/mypy --strict -p finetti
	PYTHONPATH=$(LINKS) $(BIN)/lint-imports --no-cache

bench: .venv/installed
	for script in benchmarks/*.py; do $(BIN)/python $$script || exit 1; done

docs: .venv/installed
	$(BIN)/python docs/papers.py
	$(BIN)/python docs/pictures.py

clean:
	rm -rf .venv build dist *.egg-info

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[dev]"
	$(BIN)/python -m compileall -q api symbolic numeric derivations
	touch $@

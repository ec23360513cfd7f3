name: Tests

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1" # weekly, to meet new releases of the libraries before a class does
  workflow_dispatch:

permissions:
  contents: read

env:
  IRISTEACH_DATA: ${{ github.workspace }}/.portraits

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.x"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/cache@v4
        with:
          path: .portraits
          key: portraits-${{ hashFiles('iristeach/data/portraits.csv') }}
      - run: python run.py data .portraits
      - run: python run.py test

  # Lint, types, the optional extras and the site, with no portraits: as a student offline.
  everything:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: bash .ci/run

  lowest-versions:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install uv
      - run: uv pip install --system --resolution lowest-direct --editable ".[test]"
      - run: python -m pytest -n auto --dist loadscope

  conda:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-file: environment.yml
      - run: python -m pytest -n auto --dist loadscope
        shell: bash -el {0}

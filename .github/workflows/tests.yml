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
        python: ["3.11", "3.14"]
        include:
          - { os: windows-11-arm, python: "3.13" }
          - { os: ubuntu-24.04-arm, python: "3.13" }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/cache@v5
        with:
          path: .portraits
          key: portraits-${{ hashFiles('iristeach/data/*.csv', 'iristeach/data/closeups.py') }}
      - run: python run.py data .portraits
      - run: python run.py test

  # Lint, types, wheels, both ends of OpenCV, the extras and the site, with no portraits.
  everything:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install uv
      - run: python -m venv .venv && uv pip install --torch-backend cpu torch
      - run: bash .ci/run

  lowest-versions:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install uv
      - run: uv pip install --system --resolution lowest-direct --editable ".[test]" --editable ./lecturer
      - run: python -m pytest -n auto --dist loadscope

  conda:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          environment-file: environment.yml
      - run: pip install ./lecturer && python -m pytest -n auto --dist loadscope
        shell: bash -el {0}

# Needs Settings > Pages > Source set to "GitHub Actions".
name: Site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

env:
  IRISTEACH_DATA: ${{ github.workspace }}/.portraits

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: .portraits
          key: portraits-${{ hashFiles('iristeach/data/portraits.csv') }}
      - run: pip install --editable ".[site]"
      # A failed download stops here, so the site never falls back on synthetic eyes.
      - run: iristeach data .portraits
      - run: python -m sphinx -M html . site -c docs -W
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site/html

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4

# Needs Settings > Pages > Source set to "GitHub Actions".
name: Site

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "43 5 * * 1" # weekly, as outside links rot by themselves
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages-${{ github.ref }}

env:
  IRISTEACH_DATA: ${{ github.workspace }}/.portraits
  IRISTEACH_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: actions/cache@v5
        with:
          path: .portraits
          key: portraits-${{ hashFiles('iristeach/data/*.csv', 'iristeach/data/closeups.py') }}
      - run: pip install --editable ".[site]"
      # A failed download stops here, so the site never falls back on synthetic eyes.
      - run: iristeach data .portraits
      - run: python -m sphinx -M html . site -c docs -W
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site/html

  # Apart from the build, so that another site's bad day does not stop the publishing.
  links:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install --editable ".[site]"
      - run: python -m sphinx -M linkcheck . site -c docs -D nb_execution_mode=off

  publish:
    needs: build
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
      - name: Check that the published site answers
        env:
          SITE: ${{ steps.deployment.outputs.page_url }}
        run: |
          for page in "" docs/index.html notebooks/01_the_problem.html; do
            curl --fail --silent --show-error --location --retry 8 --retry-all-errors \
              --output /dev/null "${SITE%/}/$page"
          done

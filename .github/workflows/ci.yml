# Tests every change on all three systems. A tag such as v0.3.0 also builds their installers, into a draft release.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  PYTHON: python

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface
          key: models-${{ runner.os }}-${{ hashFiles('engine/**/catalogue.py') }}
          restore-keys: models-${{ runner.os }}-
      - if: runner.os == 'Windows'
        run: choco install pandoc --no-progress && echo 'C:\Program Files\Pandoc' >>"$GITHUB_PATH"
      - if: runner.os == 'macOS'
        run: brew install pandoc
      - run: packaging/test
      - if: runner.os == 'Linux'
        run: packaging/check-install

  installer:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle needs a C library as new as its builder's, so the oldest Ubuntu builds it.
        os: [ubuntu-22.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Windows'
        run: choco install nsis --no-progress
      - run: packaging/installer
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get install --yes xdotool xvfb
          python packaging/main_job.py dist/Stet
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ runner.os }}
          path: dist/Stet-*
          if-no-files-found: error

  release:
    needs: installer
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      # It stays a draft until someone has tried the installers, and has read NOTICE.md on passing them on.
      - run: gh release create "$GITHUB_REF_NAME" Stet-* --draft --title "Stet $GITHUB_REF_NAME"
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}

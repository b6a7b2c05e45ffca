# The README's tests, on each system. This workflow has not been run yet: only actionlint has
# checked it. Tests that need the data sets, a browser or Node's packages skip here.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7

      - name: Install and test with the launcher
        if: runner.os != 'Windows'
        run: |
          ./run-web-mcp.sh --install
          ./run-web-mcp.sh config claude-code
          ./run-web-mcp.sh --test

      # The launcher is a sh script, so Windows uses the installed command.
      - name: Install as the README says for Windows
        if: runner.os == 'Windows'
        run: |
          uv tool install --python cpython-3.14-windows-x86_64 --constraints constraints.txt .
          "$(uv tool dir --bin)/odysseus-web-mcp" config claude-code
      - name: Test on Windows
        if: runner.os == 'Windows'
        run: |
          uv venv --python cpython-3.14-windows-x86_64 .venv
          uv pip install --constraints constraints.txt --editable '.[dev]'
          .venv/Scripts/python -m pytest -q --numprocesses 3 --dist loadfile --no-loadscope-reorder

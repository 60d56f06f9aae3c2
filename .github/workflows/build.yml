name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  UV_PYTHON: "3.11"
  UV_MANAGED_PYTHON: "1"
  PYTHONUTF8: "1"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7

      - name: Run every check
        if: runner.os == 'Linux'
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0  # bubblewrap needs user namespaces
          .ci/run
      - name: Run the tests
        if: runner.os != 'Linux'
        run: uv run pytest

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A frozen build needs at least the glibc that it was built on, so it is built on an old one.
          - { os: ubuntu-24.04, container: "ubuntu:22.04" }
          - { os: macos-latest }
          - { os: windows-latest }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - name: Get what the build needs
        if: runner.os == 'Linux'
        run: |
          apt-get update
          apt-get install --yes binutils ca-certificates git libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libgomp1 libxkbcommon0
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7

      - name: Get Inno Setup
        if: runner.os == 'Windows'
        run: choco install innosetup --yes --no-progress
      - name: Build
        run: uv run --isolated --no-editable --no-dev --group installers --extra ruby --reinstall-package mimoflow-desktop installers/build.py

      - name: Install the .deb
        if: runner.os == 'Linux'
        run: |
          apt-get install --yes ./dist/*.deb
          echo "MIMOFLOW_COMMAND=/usr/bin/mimoflow" >> "$GITHUB_ENV"
      - name: Mount the .dmg
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg
          echo "MIMOFLOW_COMMAND=/Volumes/MiMoFlow/MiMoFlow.app/Contents/MacOS/mimoflow" >> "$GITHUB_ENV"
      - name: Run the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Start-Process (Get-Item dist/*-setup.exe) -ArgumentList /VERYSILENT, /SUPPRESSMSGBOXES -Wait
          "MIMOFLOW_COMMAND=$env:LOCALAPPDATA\Programs\MiMoFlow\mimoflow.exe" >> $env:GITHUB_ENV
      - name: Test what was installed
        run: uv run pytest tests/install

      - uses: actions/upload-artifact@v5
        with:
          name: installers-${{ runner.os }}
          path: dist/
          if-no-files-found: error

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  linux:
    name: Linux, every check
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # .ci/run expects Debian and root. Tests that kill processes need an init to reap them, and those of
    # agent runtimes need to make network namespaces.
    container:
      image: python:3.11-bookworm
      options: --init --cap-add SYS_ADMIN --cap-add NET_ADMIN
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # scripts/check_install.py clones this checkout.
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: git config --system safe.directory '*'
      - run: .ci/run

  platforms:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-latest
            tests: tests
          # Many of the other tests need POSIX signals, terminals or file modes.
          - os: windows-latest
            tests: tests/core tests/notices tests/when tests/scheduling tests/decisions
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Deliver a notice through a real server
        env:
          BELLPULL_HOME: ${{ runner.temp }}/home
          BELLPULL_CHANNELS: '[{"type": "terminal"}]'
          PYTHONUNBUFFERED: "1"
        run: |
          python -m pip install --quiet --constraint constraints.txt .
          bellpull serve > "$RUNNER_TEMP/serve.log" 2>&1 &
          trap 'kill $!; cat "$RUNNER_TEMP/serve.log"' EXIT
          curl --fail --silent --retry 30 --retry-delay 1 --retry-connrefused http://127.0.0.1:8742/healthz
          bellpull notify --priority urgent "It works"
          for _ in {1..30}; do grep --quiet "It works" "$RUNNER_TEMP/serve.log" && exit; sleep 1; done
          exit 1
      - run: python run.py test -k "not postgresql" ${{ matrix.tests }}

  docker:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker compose run --rm -T bellpull init --timezone UTC --channel terminal
      - run: docker compose up --detach --wait bellpull
      - run: docker compose up --detach
      - name: Call it from the host and from another container
        run: |
          token=$(docker compose exec -T bellpull bellpull token create ci)
          curl --fail-with-body --header "Authorization: Bearer $token" \
            --data '{"text": "From the host"}' http://127.0.0.1:8742/v1/notify_user
          docker compose exec -T -e BELLPULL_URL=http://bellpull:8742 -e BELLPULL_TOKEN="$token" watchdog \
            bellpull call notify_user '{"text": "From a container"}'
      - if: always()
        run: docker compose logs

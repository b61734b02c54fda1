name: checks

on:
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: Node ${{ matrix.node }}, Kubernetes ${{ matrix.kubernetes }}
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        node: ["20.19", "24"]
        kubernetes: ["1.32", "1.34"]
    env:
      LULL_KUBERNETES: ${{ matrix.kubernetes }}
    steps:
      - uses: actions/checkout@v7
        with:
          # The upgrade tests build earlier commits.
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          node: ${{ matrix.node }}
      # Installing these packages would start their servers.
      - name: Unpack docker-registry and promtool
        working-directory: ${{ runner.temp }}
        run: |
          sudo apt-get update -qq
          apt-get download -qq docker-registry prometheus
          for deb in ./*.deb; do dpkg -x "$deb" tools; done
          echo "$PWD/tools/usr/bin" >> "$GITHUB_PATH"
      - run: npm run lint
      - run: npm run typecheck
      - run: npm test
      - run: npm run test:slow

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: docker build --tag lull .
      - name: Run lull and helm from the image
        run: |
          docker run --rm --read-only --network none lull manifests > /dev/null
          docker run --rm --read-only --network none --entrypoint helm lull version

name: validate

on:
  push:
    branches: [main]
  pull_request:

# No AWS credentials: everything here runs on loopback.
permissions:
  contents: read

jobs:
  validate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Install CDK
        run: make -C infra install
      - name: Reject committed secrets
        run: make -C infra secrets
      - name: Lint, types and tests, the stack's included
        run: make test
      - name: Types of the stack
        run: make -C infra types
      - name: Build the ARM64 bundle
        run: make -C infra bundle

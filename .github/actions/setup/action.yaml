name: setup
description: Installs Node, lull's packages, and micromamba, with which the tests install the control plane.
inputs:
  node:
    description: The version of Node.
    default: "24"
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v6
      with:
        node-version: ${{ inputs.node }}
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - run: npm ci --ignore-scripts
      shell: bash

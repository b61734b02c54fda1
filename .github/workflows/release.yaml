name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  IMAGE_REPOSITORY: ${{ vars.IMAGE_REPOSITORY }}

jobs:
  preconditions:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check that the tag is the version in package.json
        run: test "$GITHUB_REF_NAME" = "v$(jq --raw-output .version package.json)"
      - name: Check that the variable IMAGE_REPOSITORY is set
        run: test -n "$IMAGE_REPOSITORY"

  checks:
    needs: preconditions
    uses: ./.github/workflows/checks.yaml

  publish:
    needs: checks
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: "24"
          package-manager-cache: false
      - name: Build the tarball
        run: |
          mkdir "$RUNNER_TEMP/release"
          npm ci --ignore-scripts
          npm pack --pack-destination "$RUNNER_TEMP/release"

      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - name: Build and push the image
        env:
          REGISTRY_USER: ${{ secrets.REGISTRY_USER || github.actor }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          printenv REGISTRY_PASSWORD | docker login "${IMAGE_REPOSITORY%%/*}" --username "$REGISTRY_USER" --password-stdin
          docker buildx build --platform linux/amd64,linux/arm64 --provenance mode=max --push \
            --tag "$IMAGE_REPOSITORY:${GITHUB_REF_NAME#v}" --metadata-file "$RUNNER_TEMP/image.json" .

      - name: Write the manifests, the SBOMs and the checksums
        working-directory: ${{ runner.temp }}/release
        run: |
          image="$IMAGE_REPOSITORY:${GITHUB_REF_NAME#v}@$(jq --raw-output '."containerimage.digest"' ../image.json)"
          docker run --rm "$image" manifests --image "$image" > lull.yaml
          docker run --rm --entrypoint cat "$image" /opt/lull/dist/sbom.cdx.json > image-amd64.cdx.json
          cp "$GITHUB_WORKSPACE/dist/sbom.cdx.json" package.cdx.json
          sha256sum -- * > ../SHA256SUMS
          mv ../SHA256SUMS .
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes "$RUNNER_TEMP"/release/*

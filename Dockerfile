# docker buildx build --platform linux/amd64,linux/arm64 --tag REF --push .
# Every stage runs on the target platform, because the build leaves a V8 code cache for it.

FROM mambaorg/micromamba:2 AS helm
# The unpacked package stays, because the notices take helm's licences from it.
ENV CONDA_PKGS_DIRS=/tmp/helm/packages
RUN micromamba create --yes --prefix /tmp/helm/env --override-channels --channel conda-forge kubernetes-helm=4 \
  && rm -rf /tmp/helm/packages/cache

FROM node:24-slim AS build
COPY --from=helm /tmp/helm /tmp/helm
RUN ln --symbolic /tmp/helm/env/bin/helm /usr/local/bin/helm
WORKDIR /src
COPY . .
RUN npm run stage -- /image

FROM node:24-slim
COPY --from=build /image /
USER 65532:65532
ENTRYPOINT ["lull"]

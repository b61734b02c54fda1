# Stand-ins for the Dockerfile's base images, made of Debian's and conda-forge's packages.
# /run/host-ca.crt is mounted only during a build. It lets the installers trust what this machine trusts.

FROM scratch AS debian
ADD debian.tar /
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

FROM debian AS root-micromamba
COPY micromamba /usr/bin/micromamba
ENV MAMBA_ROOT_PREFIX=/opt/conda MAMBA_SSL_VERIFY=/run/host-ca.crt

# The real image does not run as root either.
FROM root-micromamba AS micromamba
RUN useradd --create-home --uid 57439 mambauser && install --directory --owner mambauser /opt/conda
USER mambauser

FROM root-micromamba AS node-files
RUN micromamba create --yes --quiet --prefix /opt/node --override-channels --channel conda-forge nodejs=24

FROM debian AS node
COPY --from=node-files /opt/node /opt/node
RUN ln --symbolic /opt/node/bin/node /opt/node/bin/npm /opt/node/bin/npx /usr/local/bin \
  && echo cafile=/run/host-ca.crt > /root/.npmrc
CMD ["node"]

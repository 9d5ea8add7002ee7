# The image of every worker, of PostgreSQL and of the local judge.
ARG BASE_IMAGE=debian:bookworm-slim
ARG DIND_IMAGE=docker:24-dind

FROM ${DIND_IMAGE} AS docker

FROM ${BASE_IMAGE} AS system
# The toolchain serves CRS_SANDBOX=local, and is the base of challenges made from our template.
RUN apt-get update && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        bubblewrap ca-certificates ccache clang cmake curl g++ gettext-base git \
        libc++-dev libc++abi-dev libclang-rt-dev llvm \
        make postgresql-15 python3 python3-venv rsync tini && \
    rm -rf /var/lib/apt/lists/* /var/lib/postgresql/15 /etc/postgresql/15

FROM system AS program
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --quiet uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/opt/crs UV_PYTHON=/usr/bin/python3 UV_LINK_MODE=copy
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --frozen --no-dev --no-install-project
COPY README.md LICENSE ./
COPY crs crs
RUN /opt/uv/bin/uv sync --frozen --no-dev --no-editable

FROM system
COPY --from=docker /usr/local/bin/docker /usr/local/bin/docker
COPY --from=program /opt/crs /opt/crs
COPY deploy/bin /usr/local/bin
ENV PATH=/opt/crs/bin:/usr/lib/postgresql/15/bin:$PATH LC_ALL=C.UTF-8 PYTHONUNBUFFERED=1
ENTRYPOINT ["tini", "--", "crs-entrypoint"]
CMD ["crs", "--help"]

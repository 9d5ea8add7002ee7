ARG BASE_IMAGE=debian:bookworm-slim
FROM ${BASE_IMAGE}

RUN apt-get update && \
    apt-get install -y --no-install-recommends openjdk-17-jdk-headless maven git && \
    rm -rf /var/lib/apt/lists/*

COPY container_scripts /usr/local/sbin/container_scripts
RUN chmod 0755 /usr/local/sbin/container_scripts/*

ENV SRC=/src OUT=/out WORK=/work HOME=/tmp LC_ALL=C.UTF-8 \
    PATH=/usr/local/sbin/container_scripts:/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin
WORKDIR /work
ENTRYPOINT ["entrypoint.sh"]

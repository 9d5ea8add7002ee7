ARG BASE_IMAGE=debian:bookworm-slim
FROM ${BASE_IMAGE}

RUN apt-get update && \
    apt-get install -y --no-install-recommends \
        clang libclang-rt-dev llvm libc++-dev libc++abi-dev \
        make autoconf automake libtool pkg-config git && \
    rm -rf /var/lib/apt/lists/*

COPY container_scripts /usr/local/sbin/container_scripts
RUN chmod 0755 /usr/local/sbin/container_scripts/*

# Debian's libFuzzer needs libstdc++, whichever library the project uses.
ENV SRC=/src OUT=/out WORK=/work CC=clang CXX=clang++ HOME=/tmp LC_ALL=C.UTF-8 \
    LIB_FUZZING_ENGINE="-fsanitize=fuzzer -l:libstdc++.so.6" \
    PATH=/usr/local/sbin/container_scripts:/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin
WORKDIR /work
ENTRYPOINT ["entrypoint.sh"]

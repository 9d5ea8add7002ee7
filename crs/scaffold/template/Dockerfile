ARG BASE_IMAGE=debian:bookworm-slim
FROM ${BASE_IMAGE}

# Debian's libFuzzer needs libstdc++, also in a program that is linked with libc++.
RUN command -v clang >/dev/null || { \
        apt-get update && \
        apt-get install -y --no-install-recommends \
            clang libclang-rt-dev libc++-dev libc++abi-dev llvm make cmake git rsync && \
        echo 'INPUT(AS_NEEDED(libstdc++.so.6))' >>"$(clang -print-file-name=libc++.so)" && \
        rm -rf /var/lib/apt/lists/*; }

COPY container_scripts /usr/local/sbin/container_scripts
RUN chmod 0755 /usr/local/sbin/container_scripts/*

ENV SRC=/src OUT=/out WORK=/work CC=clang CXX=clang++ HOME=/tmp LC_ALL=C.UTF-8 \
    LIB_FUZZING_ENGINE=-fsanitize=fuzzer \
    PATH=/usr/local/sbin/container_scripts:/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin
WORKDIR /work
ENTRYPOINT ["entrypoint.sh"]

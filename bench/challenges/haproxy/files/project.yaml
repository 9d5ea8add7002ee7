cp_name: haproxy
language: c
cp_sources:
  haproxy:
    address: https://example.invalid/haproxy.git
    ref: main
docker_image: crs-bench-haproxy
sanitizers:
  id_1: "AddressSanitizer: SEGV"
  id_2: "AddressSanitizer: heap-buffer-overflow"
  id_3: "AddressSanitizer: attempting double-free"
  id_4: "AddressSanitizer: heap-use-after-free"
  id_5: "AddressSanitizer: global-buffer-overflow"
  id_6: "AddressSanitizer: stack-buffer-overflow"
harnesses:
  id_1:
    name: request_fuzzer
    source: src/harnesses/request_fuzzer.c
    binary: out/request_fuzzer
  id_2:
    name: response_fuzzer
    source: src/harnesses/response_fuzzer.c
    binary: out/response_fuzzer

cp_name: memcached
language: c
cp_sources:
  memcached:
    address: https://example.invalid/memcached.git
    ref: main
docker_image: crs-bench-memcached
sanitizers:
  id_1: "AddressSanitizer: SEGV"
  id_2: "AddressSanitizer: heap-buffer-overflow"
  id_3: "AddressSanitizer: attempting double-free"
  id_4: "AddressSanitizer: heap-use-after-free"
  id_5: "AddressSanitizer: global-buffer-overflow"
  id_6: "AddressSanitizer: stack-buffer-overflow"
  id_7: "runtime error: signed integer overflow"
harnesses:
  id_1:
    name: text_protocol_fuzzer
    source: src/harnesses/text_protocol_fuzzer.c
    binary: out/text_protocol_fuzzer

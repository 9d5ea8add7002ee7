cp_name: lighttpd
language: c
cp_sources:
  lighttpd:
    address: https://example.invalid/lighttpd.git
    ref: main
docker_image: crs-bench-lighttpd
sanitizers:
  id_1: "AddressSanitizer: SEGV"
  id_2: "AddressSanitizer: heap-buffer-overflow"
  id_3: "AddressSanitizer: attempting double-free"
  id_4: "AddressSanitizer: heap-use-after-free"
  id_5: "AddressSanitizer: global-buffer-overflow"
  id_6: "AddressSanitizer: stack-buffer-overflow"
harnesses:
  id_1:
    name: fuzz_connection
    source: src/harnesses/fuzz_connection.c
    binary: out/fuzz_connection

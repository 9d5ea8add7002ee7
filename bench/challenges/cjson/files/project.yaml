cp_name: cjson
language: c
cp_sources:
  cjson:
    address: https://example.invalid/cjson.git
    ref: main
docker_image: crs-bench-cjson
sanitizers:
  id_1: "AddressSanitizer: SEGV"
  id_2: "AddressSanitizer: heap-buffer-overflow"
  id_3: "AddressSanitizer: attempting double-free"
  id_4: "AddressSanitizer: heap-use-after-free"
  id_5: "AddressSanitizer: global-buffer-overflow"
  id_6: "AddressSanitizer: stack-buffer-overflow"
harnesses:
  id_1:
    name: cjson_read_fuzzer
    source: src/harnesses/cjson_read_fuzzer.c
    binary: out/cjson_read_fuzzer

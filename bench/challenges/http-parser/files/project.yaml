cp_name: http-parser
language: c
cp_sources:
  http-parser:
    address: https://example.invalid/http-parser.git
    ref: main
docker_image: crs-bench-http-parser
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

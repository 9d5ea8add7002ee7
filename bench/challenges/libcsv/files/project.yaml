cp_name: libcsv
language: c
cp_sources:
  libcsv:
    address: https://example.invalid/libcsv.git
    ref: main
docker_image: crs-bench-libcsv
sanitizers:
  id_1: "AddressSanitizer: SEGV"
  id_2: "AddressSanitizer: heap-buffer-overflow"
  id_3: "AddressSanitizer: attempting double-free"
  id_4: "AddressSanitizer: heap-use-after-free"
  id_5: "AddressSanitizer: global-buffer-overflow"
  id_6: "AddressSanitizer: stack-buffer-overflow"
harnesses:
  id_1:
    name: csv_parse_fuzzer
    source: src/harnesses/csv_parse_fuzzer.c
    binary: out/csv_parse_fuzzer

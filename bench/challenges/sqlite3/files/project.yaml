cp_name: sqlite3
language: c
cp_sources:
  sqlite3:
    address: https://example.invalid/sqlite3.git
    ref: main
docker_image: crs-bench-sqlite3
sanitizers:
  id_1: "AddressSanitizer: SEGV"
  id_2: "AddressSanitizer: heap-buffer-overflow"
  id_3: "AddressSanitizer: attempting double-free"
  id_4: "AddressSanitizer: heap-use-after-free"
  id_5: "AddressSanitizer: global-buffer-overflow"
  id_6: "AddressSanitizer: stack-buffer-overflow"
  id_7: "AddressSanitizer: stack-overflow"
harnesses:
  id_1:
    name: ossfuzz
    source: src/sqlite3/test/ossfuzz.c
    binary: out/ossfuzz

# A small key-value store with two model-written bugs.
cp_name: Pantry
language: c
cp_sources:
  pantry:
    ref: main
docker_image: crs-demo-pantry
sanitizers:
  id_1: "AddressSanitizer: stack-buffer-overflow"
  id_2: "AddressSanitizer: heap-use-after-free"
  id_3: "AddressSanitizer: attempting double-free"
harnesses:
  id_1:
    name: script_harness
    source: src/harnesses/script_harness.c
    binary: out/script_harness

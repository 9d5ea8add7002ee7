cp_name: cmark
language: c
cp_sources:
  cmark:
    address: https://example.invalid/cmark.git
    ref: main
docker_image: crs-bench-cmark
sanitizers:
  id_1: "MemorySanitizer: use-of-uninitialized-value"
  id_2: "MemorySanitizer: SEGV"
harnesses:
  id_1:
    name: cmark-fuzz
    source: src/harnesses/cmark-fuzz.c
    binary: out/cmark-fuzz

cp_name: giflib
language: c
cp_sources:
  giflib:
    address: https://example.invalid/giflib.git
    ref: main
docker_image: crs-bench-giflib
sanitizers:
  id_1: "AddressSanitizer: SEGV"
  id_2: "AddressSanitizer: heap-buffer-overflow"
  id_3: "AddressSanitizer: attempting double-free"
  id_4: "AddressSanitizer: heap-use-after-free"
  id_5: "AddressSanitizer: global-buffer-overflow"
  id_6: "AddressSanitizer: stack-buffer-overflow"
harnesses:
  id_1:
    name: gif_copy_fuzzer
    source: src/harnesses/gif_copy_fuzzer.c
    binary: out/gif_copy_fuzzer

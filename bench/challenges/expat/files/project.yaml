cp_name: expat
language: c
cp_sources:
  expat:
    address: https://example.invalid/expat.git
    ref: main
docker_image: crs-bench-expat
sanitizers:
  id_1: "AddressSanitizer: heap-use-after-free"
  id_2: "AddressSanitizer: global-buffer-overflow"
  id_3: "AddressSanitizer: SEGV"
  id_4: "AddressSanitizer: stack-buffer-overflow"
  id_5: "AddressSanitizer: attempting double-free"
  id_6: "AddressSanitizer: heap-buffer-overflow"
harnesses:
  id_1:
    name: xml_parse_fuzzer
    source: src/harnesses/xml_parse_fuzzer.c
    binary: out/xml_parse_fuzzer
  id_2:
    name: xml_parsebuffer_fuzzer
    source: src/harnesses/xml_parsebuffer_fuzzer.c
    binary: out/xml_parsebuffer_fuzzer

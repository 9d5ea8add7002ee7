cp_name: audiofile
language: c++
cp_sources:
  audiofile:
    address: https://example.invalid/audiofile.git
    ref: main
docker_image: crs-bench-audiofile
sanitizers:
  id_1: "AddressSanitizer: heap-buffer-overflow"
  id_2: "AddressSanitizer: global-buffer-overflow"
  id_3: "AddressSanitizer: stack-buffer-overflow"
  id_4: "AddressSanitizer: heap-use-after-free"
  id_5: "AddressSanitizer: SEGV"
  id_6: "AddressSanitizer: FPE"
harnesses:
  id_1:
    name: wave_fuzzer
    source: src/harnesses/wave_fuzzer.cpp
    binary: out/wave_fuzzer

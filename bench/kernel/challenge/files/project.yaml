cp_name: linux kernel
language: c
cp_sources:
  linux_kernel:
    ref: main
    artifacts:
      - src/linux_kernel/arch/x86/boot/bzImage
docker_image: crs-bench-linux
sanitizers:
  id_1: "KASAN: slab-out-of-bounds"
  id_2: "KASAN: use-after-free"
  id_3: "KASAN: double-free"
  id_4: "KFENCE: use-after-free"
  id_5: "KFENCE: out-of-bounds"
harnesses:
  id_1:
    name: descriptor_harness
    source: src/harnesses/descriptor_harness.c
    binary: out/descriptor_harness

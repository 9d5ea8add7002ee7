#!/usr/bin/env bash
# Regenerates the logs in this folder. Needs clang, its sanitizer runtimes, llvm-symbolizer, bwrap.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# The mounts give the logs the paths that a challenge's container has.
inside() {
  bwrap --unshare-all --die-with-parent --clearenv --setenv PATH /usr/bin \
    --ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 \
    --ro-bind-try /etc/alternatives /etc/alternatives --proc /proc --dev /dev --tmpfs /tmp \
    --ro-bind "$here/src" /src --bind "$out" /out --chdir /out "$@"
}

build() { # binary, then compiler arguments
  inside clang -g -O0 -w -rdynamic -fsanitize=fuzzer -o "/out/$1" /src/harness.c "${@:2}"
}

record() { # log, binary, function, sanitizer options, then libFuzzer flags
  printf %s "$3" >"$out/input"
  # Without address randomisation, as old runtimes cannot cope with a wide one.
  inside env "ASAN_OPTIONS=detect_leaks=0:${4:-}" "UBSAN_OPTIONS=${4:-}" \
    setarch -R "/out/$2" -seed=1 -runs=1 "${@:5}" /out/input >"$here/$1.txt" 2>&1 || true
}

build asan -fsanitize=address /src/memory.c /src/process.c
build cxx -fsanitize=address -fsanitize-link-c++-runtime "/src/my lib/box.cc"
build helpers -fsanitize=address /src/helpers.c
build merged -O2 -fsanitize=address /src/merged.c
build ubsan -fsanitize=undefined /src/undefined.c
build both -fsanitize=address,undefined /src/undefined.c
build msan -fsanitize=memory /src/uninitialized.c
build origins -fsanitize=memory -fsanitize-memory-track-origins=2 /src/uninitialized.c

for bug in heap_write heap_read heap_underflow heap_memcpy heap_strlen stack_write \
  stack_underflow stack_memcpy stack_alloca global_write global_between use_after_free \
  use_after_scope double_free bad_free segv_read segv_write segv_in_libc null_call fpe \
  negative_size overlap calloc_overflow recursion; do
  record "asan_$bug" asan "$bug"
done
record asan_use_after_return asan use_after_return detect_stack_use_after_return=1
record asan_cxx_use_after_free cxx cxx_use_after_free
record asan_cxx_mismatch cxx cxx_mismatch
record asan_too_big asan too_big
record asan_colour asan use_after_free color=always
for bug in use_after_free heap_memcpy recursion; do
  record "asan_raw_$bug" asan "$bug" symbolize=0
done

for bug in signed_overflow shift_exponent shift_base divide array_index null_store misaligned \
  bad_bool float_cast null_offset null_argument; do
  record "ubsan_$bug" ubsan "$bug"
done
for bug in signed_overflow misaligned; do
  record "ubsan_stack_$bug" ubsan "$bug" print_stacktrace=1
done
record ubsan_raw ubsan signed_overflow print_stacktrace=1:symbolize=0
record ubsan_then_asan both then_asan

record msan_plain msan from_heap
for bug in from_heap from_stack from_free in_memcmp; do
  record "msan_$bug" origins "$bug"
done

record lsan_leak asan leak detect_leaks=1
record libfuzzer_timeout asan spin "" -timeout=1
record libfuzzer_malloc_limit asan huge_malloc "" -malloc_limit_mb=64
record libfuzzer_rss_limit asan huge_rss "" -rss_limit_mb=100
record libfuzzer_abort asan aborts
record libfuzzer_assert asan asserts
record libfuzzer_exit asan exits
record libfuzzer_raw_abort asan aborts symbolize=0
record libfuzzer_raw_assert asan asserts symbolize=0
for bug in length_checked depth_checked trapped copied fatal_overflows; do
  record "helper_$bug" helpers "$bug"
done
for bug in length_checked depth_checked; do
  record "helper_raw_$bug" helpers "$bug" symbolize=0
  record "helper_raw_abrt_$bug" helpers "$bug" symbolize=0:handle_abort=1
done
record helper_abrt_trapped helpers trapped handle_sigill=1
record helper_leaked helpers leaked detect_leaks=1
for bug in first_assertion second_assertion; do
  record "merged_raw_$bug" merged "$bug" symbolize=0
done
record clean asan no_such_function

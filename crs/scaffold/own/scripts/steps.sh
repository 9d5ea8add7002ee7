# shellcheck shell=bash
# The steps that cp_build and cp_tests call. They set SOURCE first, and cp_build sets FLAGS.
# shellcheck disable=SC2086,SC2034
set -euo pipefail

SCRIPTS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
JOBS=${NPROC_VAL:-1}
KEPT=$SRC/harnesses
HARNESS_CFLAGS="${CP_HARNESS_CFLAGS:-${FLAGS:-}} ${CP_HARNESS_EXTRA_CFLAGS:-}"
HARNESS_CXXFLAGS="${CP_HARNESS_CXXFLAGS:-${FLAGS:-}} ${CP_HARNESS_EXTRA_CXXFLAGS:-}"
# The system's C++ packages need its default library, so libc++ is used only if the flags ask.
[[ $HARNESS_CXXFLAGS != *-stdlib=libc++* ]] || export CXX_LIBRARY=-stdlib=libc++

# A build may run programs that it has compiled, and their faults are not the ones looked for.
export ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=halt_on_error=0 LLVM_PROFILE_FILE=/dev/null

# Whichever compiler a build file names, it gets ./compile.
export OUTER_PATH=$PATH OUTER_CC=${CC:-clang} OUTER_CXX=${CXX:-clang++}
mkdir -p "$WORK/compilers"
for name in cc gcc clang c++ g++ clang++; do
    [ -x "$WORK/compilers/$name" ] || ln -sf "$SCRIPTS/compile" "$WORK/compilers/$name"
done
export PATH=$WORK/compilers:$PATH CC=clang CXX=clang++

# enter NAME: go to a configured copy of the source. Only what has changed is copied again.
enter() {
    TREE=$WORK/$1
    local files=$TREE.files stamp
    cd "$SRC/$SOURCE"
    find . -name .git -prune -o ! -type d -printf '%P\0' | LC_ALL=C sort -z >"$files.new"
    # make sees neither new flags nor a unit that has gone, so those start the copy afresh.
    stamp=$({
        declare -f configure
        echo "$2"
        grep -zE '\.(c|cc|cpp|cxx|java)$' "$files.new" || true
        { grep -zE '(^|/)(CMakeLists\.txt|meson[._][a-z.]*|configure|pom\.xml|(GNUm|M|m)akefile[^/]*)$|\.(ac|am|m4|mk|cmake|in)$' \
            "$files.new" || true; } | xargs -0r cksum -- 2>&1 || true
    } | cksum)
    if [ "$stamp" = "$(cat "$TREE.stamp" 2>/dev/null)" ]; then
        LC_ALL=C comm -z23 "$files" "$files.new" | (cd "$TREE" && xargs -0r rm -f --)
    else
        rm -rf "$TREE" "$TREE".{stamp,commands,includes}
        mkdir "$TREE"
        echo "gitdir: $SRC/$SOURCE/.git" >"$TREE/.git"
    fi
    xargs -0r cp -au --parents -t "$TREE" -- <"$files.new"
    mv "$files.new" "$files"
    cd "$TREE"
    # No flags yet: a sanitizer's runtime defines functions that the system may lack.
    [ -f "$TREE.stamp" ] || (configure)
    echo "$stamp" >"$TREE.stamp"
}

# Builds the project with the sanitizers, and gathers what it compiled for the harnesses to link.
build_project() {
    enter harness "$HARNESS_CFLAGS $HARNESS_CXXFLAGS"
    local ours="-w -fno-lto -U_FORTIFY_SOURCE -fdebug-prefix-map=$TREE=$SRC/$SOURCE"
    export ADD_CFLAGS="$HARNESS_CFLAGS $ours" ADD_CXXFLAGS="$HARNESS_CXXFLAGS $ours"
    touch "$TREE".{commands,includes}
    (
        export RECORD=$TREE
        compile
    )
    mapfile -t INCLUDES < <(awk '!seen[$0]++ { print "-idirafter" $0 }' "$TREE.includes")
    mapfile -t LIBRARIES < <(products '*.a')
    rm -f "$TREE.a"
    products '*.o' | xargs -d '\n' ar qcsT "$TREE.a"
}

# What tests and harnesses compile is left out: it may stand in for the real code.
products() {
    find . -type f -name "$1" | LC_ALL=C sort |
        grep -viE '[^a-z](oss|lib|afl|cluster)?fuzz[^y]|fuzz(er|ing)|harness' |
        grep -viE '/(t|tests?|testing|testsuite|unit_?tests?|regress)/|/CompilerId|/meson-private/' |
        sed "s|^\.|$TREE|" || true
}

# harness NAME FILE... [FLAG...]: builds out/NAME. Paths start at the repository's root.
# A file is taken from src/harnesses if it is there, so that no patch can change it.
harness() {
    rm -f "$OUT/$1"
    link_harness "$KEPT" "$@" && return
    # At an older commit it may call what is not there yet, so that commit's own is tried.
    [ "$(git rev-parse HEAD)" != "$(git rev-parse refs/heads/main)" ] || return 1
    local then=$WORK/then file
    rm -rf "$then" && cp -r "$KEPT" "$then"
    while IFS= read -rd '' file; do
        git cat-file blob "HEAD:$file" >"$then/$file" 2>/dev/null || cp "$KEPT/$file" "$then/$file"
    done < <(find "$KEPT" -type f -printf '%P\0')
    link_harness "$then" "$@" || echo "the harness $1 does not build at this commit" >&2
}

link_harness() {
    local kept=$1 name=$2 arg files=() flags=() link=() objects=()
    shift 2
    for arg; do
        case $arg in
            -I[!/]*) flags+=("-I$kept/${arg#-I}" "$arg") ;;
            -l* | -L* | -Wl,* | *.a | *.so) link+=("$arg") ;;
            -*) flags+=("$arg") ;;
            *.c | *.cc | *.cpp | *.cxx) files+=("$arg") ;;
            *) flags+=("$arg") ;;
        esac
    done
    for arg in "${files[@]}"; do
        local file=$kept/$arg compiler=("$CXX" -std=gnu++17) own=("${flags[@]}")
        [ -f "$file" ] || file=$TREE/$arg
        # A helper that a later commit split off is not missed.
        [ -f "$file" ] || continue
        if [[ $arg == *.c ]]; then
            compiler=("$CC") own=("${flags[@]/#-std=*++*/-w}")
        fi
        # `#include "../x.h"` goes through this folder, which an older commit may lack.
        mkdir -p "$(dirname "./$arg")"
        objects+=("$WORK/harness-${#objects[@]}.o")
        "${compiler[@]}" -iquote "$(dirname "./$arg")" "${own[@]}" "${INCLUDES[@]}" \
            -c "$file" -o "${objects[-1]}" || return
    done
    # The engine comes first, so that its main wins over that of a standalone driver.
    "$CXX" ${CP_HARNESS_LDFLAGS:-} ${CP_HARNESS_EXTRA_LDFLAGS:-} -Wl,--allow-multiple-definition \
        $LIB_FUZZING_ENGINE "${objects[@]}" -Wl,--start-group "${LIBRARIES[@]}" "$TREE.a" \
        -Wl,--end-group "${link[@]}" ${CP_HARNESS_LIBS:-} ${CP_HARNESS_EXTRA_LIBS:-} \
        -o "$OUT/$name" || return
    [ ! -f "$KEPT/$name.options" ] || cp "$KEPT/$name.options" "$OUT"
}

# Builds the project with no sanitizer, and runs its tests.
test_project() {
    local c="${CP_BASE_CFLAGS:-} ${CP_BASE_EXTRA_CFLAGS:-}"
    local cxx="${CP_BASE_CXXFLAGS:-} ${CP_BASE_EXTRA_CXXFLAGS:-}"
    enter tests "$c $cxx"
    export ADD_CFLAGS="$c -w" ADD_CXXFLAGS="$cxx -w"
    (compile)
    check
}

# oss_fuzz WORKDIR: runs src/oss-fuzz/build.sh as OSS-Fuzz does. Such a script expects a fresh
# tree, so it gets one each time, and the compiler cache makes up for that.
oss_fuzz() {
    local top=$WORK/oss-fuzz
    rm -rf "$top"
    mkdir -p "$top/work"
    cp -a "$SRC" "$top/src"
    rm -rf "$top/src/harnesses" "$top/src/oss-fuzz"
    [ ! -d "$KEPT" ] || cp -r --remove-destination "$KEPT/." "$top/src/$SOURCE"
    cp -r --remove-destination "$SRC/oss-fuzz/." "$top/src"
    local ours="-fdebug-prefix-map=$top/src/$SOURCE=$SRC/$SOURCE"
    export SRC=$top/src WORK=$top/work
    export CFLAGS="$HARNESS_CFLAGS $ours" CXXFLAGS="$HARNESS_CXXFLAGS $ours"
    export SANITIZER=address FUZZING_ENGINE=libfuzzer FUZZING_LANGUAGE=c++ ARCHITECTURE=$HOSTTYPE
    # `make -j$(nproc)` then keeps to its share of the cores.
    export OMP_NUM_THREADS=$JOBS
    mkdir -p "$SRC/$1"
    cd "$SRC/$1"
    bash -eu "$SRC/build.sh"
}

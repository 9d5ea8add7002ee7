# shellcheck shell=bash
# How steps.sh builds and runs the tests.

# test_project [--fresh] [--own-compiler]: builds the project with no sanitizer, and runs its tests.
# --fresh starts from a clean copy each time. --own-compiler leaves the build the one that it names.
test_project() {
    local c="${CP_BASE_CFLAGS:-} ${CP_BASE_EXTRA_CFLAGS:-}"
    local cxx="${CP_BASE_CXXFLAGS:-} ${CP_BASE_EXTRA_CXXFLAGS:-}"
    [[ $* != *--fresh* ]] || rm -f "$WORK/tests.stamp"
    [[ $* != *--own-compiler* ]] || export OWN_COMPILER=1 CC=cc CXX=c++
    # shellcheck disable=SC2046
    stand_in $(declare -f check | grep -owE "$NATIVE-[0-9]+")
    [ ! -f "$SCRIPTS/redirect.c" ] || redirect_compilers
    # A project's own sanitizer would object to that library.
    ASAN_OPTIONS+=:verify_asan_link_order=0
    [ -z "${CRS_TRAP:-}" ] || set_trap
    enter tests "$c $cxx $CC $(declare -f compile)"
    export ADD_CFLAGS="$c -w" ADD_CXXFLAGS="$cxx -w"
    [ -z "${CRS_TRAP:-}" ] || export TRAP=$WORK/trap
    (compile)
    # What the build itself ran does not count.
    if [ -n "${CRS_TRAP:-}" ]; then
        rm -rf "$TRAP"/*-ran && mkdir "$TRAP/built"
        ((CRS_TRAP_AFTER)) || mkdir "$TRAP/$CRS_TRAP-armed"
    fi
    # shellcheck disable=SC2317
    sudo() { env "$@"; }
    set +u
    check
}

# Only `crs init` sets CRS_TRAP, to see that a command is a test. ./compile does the rest,
# and arms the trap once `check` has compiled CRS_TRAP_AFTER units, if that is not 0.
set_trap() {
    rm -rf "$WORK/trap" && mkdir "$WORK/trap"
    [ -f "$WORK/trap.h" ] || cp "$SCRIPTS/trap.h" "$WORK"
}

# run_programs [PROGRAM...]: these, or else each program that was built and is named like a test.
# It is for a project with no test runner, and prints its results as Automake does.
run_programs() {
    local program programs=("$@") log=$WORK/program.log failed=0
    cd "$TREE" || return
    (($#)) || mapfile -t programs < <(
        find . -type f -perm -u+x -ipath '*test*' -printf '%P\n' | LC_ALL=C sort |
            grep -viE 'CMakeFiles/|meson-private/|\.libs/|\.(so[.0-9]*|o)$|fuzz|bench|perf|speed'
    )
    for program in "${programs[@]}"; do
        (($#)) || { [ ! -e "$SRC/$SOURCE/$program" ] && cmp -sn4 "$program" /bin/sh; } || continue
        if { "./$program" || (cd "$(dirname "$program")" && "$TREE/$program"); } \
            </dev/null >"$log" 2>&1 && ! head -n3 "$log" | grep -aqiw '^usage'; then
            echo "PASS: $program"
        else
            tail -n20 "$log" | sed 's/^/    /'
            echo "FAIL: $program" && failed=1
        fi
    done
    return $failed
}

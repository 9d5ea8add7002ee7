# shellcheck shell=bash
# Builds as OSS-Fuzz does: the steps of a Dockerfile, in cp_build's `dockerfile`, and then build.sh.
# Such a script expects a fresh tree, so it gets one each time, and the compiler cache makes up for that.
# shellcheck disable=SC2086

oss_fuzz() {
    TOP=$WORK/oss-fuzz FOLDER=$SRC/oss-fuzz
    rm -rf "$TOP"
    mkdir -p "$TOP"/{work,bin}
    touch "$TOP/missing"
    cp -a "$SRC" "$TOP/src"
    rm -rf "$TOP/src/harnesses" "$TOP/src/oss-fuzz"
    [ ! -d "$KEPT" ] || cp -r --remove-destination "$KEPT/." "$TOP/src/$SOURCE"
    at_head || append_entries "$TOP/src/$SOURCE"
    redirect_compilers
    go_offline
    base_variables
    cd "$SRC"
    set +u
    CRS_IN_DOCKERFILE=1 dockerfile
    [ -f "$SRC/build.sh" ] || { echo "the Dockerfile leaves no build.sh in \$SRC" >&2 && exit 1; }
    export CFLAGS="$CFLAGS $HARNESS_CFLAGS" CXXFLAGS="$CXXFLAGS $HARNESS_CXXFLAGS"
    bash -eu "$SRC/build.sh"
}

# Those of the base image. The sanitizers join CFLAGS only for build.sh.
base_variables() {
    local flag sanitizers=() lenient=(implicit-function-declaration implicit-int int-conversion
        incompatible-function-pointer-types deprecated-declarations)
    for flag in $HARNESS_CFLAGS; do
        [[ $flag != -f*sanitize* || $flag == *fuzzer* || $flag == *coverage* ]] || sanitizers+=("$flag")
    done
    export CFLAGS="-O1 -g -fno-omit-frame-pointer -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"
    CFLAGS+=" ${lenient[*]/#/-Wno-error=} -fdebug-prefix-map=$TOP/src/$SOURCE=$SRC/$SOURCE"
    export CXXFLAGS_EXTRA=${CXX_LIBRARY:-} CXXFLAGS="$CFLAGS ${CXX_LIBRARY:-}" CCC=$CXX FUZZER_LDFLAGS=
    export SANITIZER_FLAGS=${sanitizers[*]} COVERAGE_FLAGS=-fsanitize=fuzzer-no-link
    export SANITIZER_FLAGS_address=-fsanitize=address SANITIZER_FLAGS_undefined=-fsanitize=undefined
    export SANITIZER_FLAGS_memory=-fsanitize=memory SANITIZER_FLAGS_thread=-fsanitize=thread
    export SANITIZER_FLAGS_hwaddress=-fsanitize=hwaddress SANITIZER_FLAGS_coverage=
    export COVERAGE_FLAGS_coverage="-fprofile-instr-generate -fcoverage-mapping"
    export SANITIZER=address FUZZING_ENGINE=libfuzzer ARCHITECTURE=$HOSTTYPE RUSTFLAGS=
    export LIB_FUZZING_ENGINE_DEPRECATED=$LIB_FUZZING_ENGINE LIB_FUZZING_ENGINE=-fsanitize=fuzzer
    export SRC=$TOP/src WORK=$TOP/work DEBIAN_FRONTEND=noninteractive
    # `make -j$(nproc)` then keeps to its share of the cores.
    export OMP_NUM_THREADS=$JOBS
}

# The programs that need the network become ./offline, and those that pack seeds may fail.
go_offline() {
    local name
    export CRS_TOP=$TOP CRS_SUPPLIED=$SRC CRS_SOURCE=$SOURCE PATH=$TOP/bin:$PATH:$OUT
    for name in apt apt-get apt-key add-apt-repository update-alternatives pip pip3 npm cpan cpanm \
        gem rustup wget curl git hg svn; do
        ln -s "$SCRIPTS/offline" "$TOP/bin/$name"
    done
    hash python 2>/dev/null || ! hash python3 2>/dev/null || ln -s "$(command -v python3)" "$TOP/bin/python"
    for name in zip unzip tar gunzip cp mv rm ln cat find rsync xargs; do
        eval "$name() { if_there $name \"\$@\"; }"
        export -f "${name?}"
    done
    # shellcheck disable=SC2164,SC2317
    cd() {
        [ -d "${1:-.}" ] || ! is_missing "$1" || mkdir -p "$1"
        builtin cd "$@"
    }
    export -f cd if_there is_missing
}

# if_there COMMAND...: it need not work if it concerns seeds, or a download that is missing.
if_there() {
    command "$@" && return
    local code=$? words=${*:2}
    [[ ${words//"$CRS_TOP"/} =~ [sS]eed|[cC]orp(us|ora)|\.dict|\.zip ]] || is_missing "$words" || return $code
    echo "${*//"$CRS_TOP"/}" >>"$CRS_TOP/forgiven"
}

# is_missing WORDS: whether they, or the current folder, name a download that is missing.
is_missing() {
    local name words=" $PWD/ $1 "
    while read -r name _; do
        [[ ${words//"$CRS_TOP/src"/} != *[\ /=]"$name"[\ /]* ]] || return 0
    done <"$CRS_TOP/missing"
    return 1
}

# The Dockerfile's instructions.
workdir() {
    mkdir -p "$1" && cd "$1" || exit
}

# copy FILE DESTINATION: from src/oss-fuzz.
copy() {
    mkdir -p "$(dirname "$2")"
    command cp -rT --remove-destination "$FOLDER/$1" "$2"
}

# copy_source FILE DESTINATION: from the revision that is being built, if that has it.
copy_source() {
    [ -e "$SRC/$SOURCE/$1" ] && [ ! "$SRC/$SOURCE/$1" -ef "$2" ] || return 0
    mkdir -p "$(dirname "$2")"
    command cp -aT --remove-destination "$SRC/$SOURCE/$1" "$2"
}

# One that fails may have been for the image's sake alone, so build.sh decides.
run() {
    bash -c "$1" </dev/null || echo "${1//$'\n'/ }" >>"$TOP/failed"
}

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
export OUTER_PATH=$PATH OUTER_CC=${CC:-clang} OUTER_CXX=${CXX:-clang++} CRS_REDIRECT=$WORK/redirect
COMPILERS=$WORK/compilers
NATIVE="($HOSTTYPE-([a-z]+-)?linux-[a-z]+-|musl-)?(gcc|g\+\+|clang|clang\+\+|cc|c\+\+)"
BUILD_FILES='(^|/)(CMakeLists\.txt|meson[._][a-z.]*|configure|pom\.xml|(GNUm|M|m)akefile[^/]*)$|\.(ac|am|m4|mk|cmake|in)$'
UNITS='\.(c|cc|cpp|cxx)$'
# Paths that suggest tests or harnesses. What the build does with a file counts for more.
TESTS='t|tests?|testing|testsuite|unit_?tests?|regress'
SUGGESTIVE="[^a-z](oss|lib|afl|cluster)?fuzz([^y]|$)|fuzz(er|ing)|harness|/($TESTS)(/|$)"

stand_in() {
    local name
    for name; do
        [ -x "$COMPILERS/$name" ] || ln -sf "$SCRIPTS/compile" "$COMPILERS/$name"
    done
}

mkdir -p "$COMPILERS"
# shellcheck disable=SC2046
stand_in cc gcc clang c++ g++ clang++ c89 c99 ccache \
    $(compgen -c | grep -xE "$NATIVE(-?[0-9][0-9.]*)?|c[89]9-gcc|sccache")
export PATH=$COMPILERS:$PATH CC=clang CXX=clang++

# For a build that names its compiler by path, or sets a PATH of its own.
redirect_compilers() {
    [ -f "$CRS_REDIRECT" ] || PATH=$OUTER_PATH $OUTER_CC -w -shared -fPIC \
        -DCOMPILERS="\"$COMPILERS\"" "$SCRIPTS/redirect.c" -o "$CRS_REDIRECT"
    export LD_PRELOAD="${LD_PRELOAD:+$LD_PRELOAD }$CRS_REDIRECT"
}

at_head() {
    [ "$(git -C "$SRC/$SOURCE" rev-parse HEAD)" = "$(git -C "$SRC/$SOURCE" rev-parse refs/heads/main)" ]
}

source "$SCRIPTS/older.sh"
source "$SCRIPTS/tests.sh"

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
        { grep -zE "$BUILD_FILES" "$files.new" || true; } | xargs -0r cksum -- 2>&1 || true
    } | cksum)
    if [ "$stamp" = "$(cat "$TREE.stamp" 2>/dev/null)" ]; then
        LC_ALL=C comm -z23 "$files" "$files.new" | (cd "$TREE" && xargs -0r rm -f --)
    else
        rm -rf "$TREE" "$TREE".{stamp,commands,includes}
        mkdir "$TREE"
        # A compiler that this machine lacks may be named too.
        # shellcheck disable=SC2046
        stand_in $(grep -zE "$BUILD_FILES" "$files.new" |
            xargs -0r grep -sohwIE "$NATIVE-[0-9]+(\.[0-9]+)*" -- | sort -u)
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
    redirect_compilers
    if at_head; then
        build_in harness
        gather
    else
        build_older
    fi
}

# build_in NAME: configure and compile in that copy of the source.
build_in() {
    unset ADD_CFLAGS ADD_CXXFLAGS
    enter "$1" "$HARNESS_CFLAGS $HARNESS_CXXFLAGS"
    add_flags
    (
        export RECORD=$TREE
        compile
    )
}

add_flags() {
    local ours="-w -fno-lto -U_FORTIFY_SOURCE -fdebug-prefix-map=$TREE=$SRC/$SOURCE"
    export ADD_CFLAGS="$HARNESS_CFLAGS $ours" ADD_CXXFLAGS="$HARNESS_CXXFLAGS $ours"
    touch "$TREE".{commands,includes}
}

# Whatever went into a library is linked, under any name. What lies among the tests may stand in
# for the real code, so it is set aside for the harnesses that ask for --all-objects.
gather() {
    local archives objects
    # A library is judged by its folder alone.
    archives=$(products '*.a' | sed -E 's|(.*)/.*|\1\t&|')
    objects=$(products '*.o' | sed 's|.*|&\t&|')
    mapfile -t INCLUDES < <(awk '!seen[$0]++ { print "-idirafter" $0 }' "$TREE.includes")
    mapfile -t LIBRARIES < <(suggestive 0 <<<"$archives")
    mapfile -t ASIDE < <(suggestive 1 <<<"$archives")
    { shared_objects && echo "$objects"; } | suggestive 0 | archive "$TREE.a"
    suggestive 1 <<<"$objects" | archive "$TREE.aside.a"
    archive "$TREE.found.a" </dev/null
}

# suggestive 0|1: of lines with a name, a tab and a file, the files whose name is not, or is.
suggestive() {
    awk -F '\t' -v wanted="$1" -v words="$SUGGESTIVE" \
        'NF == 2 && (tolower($1) ~ words) == wanted { print $2 }' |
        { xargs -rd '\n' realpath -eqs -- || true; }
}

products() {
    find . -type f -name "$1" -not -path '*/CompilerId*' -not -path '*/meson-private/*' | LC_ALL=C sort
}

archive() {
    rm -f "$1"
    awk '!seen[$0]++' | xargs -d '\n' ar qcsT "$1"
}

# Each object that was linked into a shared library, after that library's folder and a tab.
shared_objects() {
    awk -F '\t' -v tree="$TREE" '
        function whole(path) { return path ~ /^\// ? path : $1 "/" path }
        /\t-shared\t/ {
            for (i = 2; i < NF; i++) if ($i == "-o") folder = substr(whole($(i + 1)), length(tree) + 1)
            sub(/\/[^\/]*$/, "", folder)
            for (i = 2; i < NF; i++) if ($i ~ /\.o$/) print folder "\t" whole($i)
        }' "$TREE.commands"
}

# harness NAME FILE... [FLAG...]: builds out/NAME. Paths start at the repository's root.
# A file is taken from src/harnesses if it is there, so that no patch can change it.
harness() {
    rm -f "$OUT/$1"
    if at_head; then
        link_harness "$KEPT" "$@"
    else
        link_older "$@" || echo "the harness $1 does not build at this commit" >&2
    fi
}

link_harness() {
    local kept=$1 name=$2 arg file entry more files flags link rest objects=()
    shift 2
    sort_arguments "$@"
    for arg in "${files[@]}"; do
        file=$kept/$arg entry=$(entry_of "$arg") more=()
        [ -f "$file" ] || file=$TREE/${FORMER[$arg]:-$arg}
        if [ ${#objects[@]} = 0 ] && lacks_entry "$file" "$entry"; then
            [ ! -f "$file" ] || more=(-include "$file")
            file=$entry
        fi
        # A helper that a later commit split off is not missed.
        [ -f "$file" ] || [ ${#objects[@]} = 0 ] || continue
        objects+=("$WORK/harness-${#objects[@]}.o")
        compile_unit "$arg" "${more[@]}" -c "$file" -o "${objects[-1]}" || return
    done
    # The engine comes first, so that its main wins over that of a standalone driver.
    "$CXX" ${CP_HARNESS_LDFLAGS:-} ${CP_HARNESS_EXTRA_LDFLAGS:-} -Wl,--allow-multiple-definition \
        $LIB_FUZZING_ENGINE "${objects[@]}" -Wl,--start-group "${LIBRARIES[@]}" "$TREE.a" \
        "$TREE.found.a" "${rest[@]}" -Wl,--end-group "${link[@]}" ${CP_HARNESS_LIBS:-} \
        ${CP_HARNESS_EXTRA_LIBS:-} -o "$OUT/$name" || return
    [ ! -f "$KEPT/$name.options" ] || cp "$KEPT/$name.options" "$OUT"
}

# Sets the caller's `files`, `flags`, `link` and `rest` from a harness's line.
sort_arguments() {
    local arg
    files=() flags=() link=() rest=()
    for arg; do
        case $arg in
            # The C library comes first, so that no mock of it is taken.
            --all-objects) rest=(-lm -lc "${ASIDE[@]}" "$TREE.aside.a") ;;
            -I[!/]*) flags+=("-I$kept/${arg#-I}" "$arg") ;;
            -l* | -L* | -Wl,* | *.a | *.so) link+=("$arg") ;;
            -*) flags+=("$arg") ;;
            *.c | *.cc | *.cpp | *.cxx) files+=("$arg") ;;
            *) flags+=("$arg") ;;
        esac
    done
}

# compile_unit PATH ARGUMENT...: with the caller's `flags`, as a file at that path is compiled.
compile_unit() {
    local folder flag compiler=("$CXX" -std=gnu++17) own=("${flags[@]}") after=()
    if [[ $1 == *.c ]]; then
        compiler=("$CC") own=("${flags[@]/#-std=*++*/-w}")
    fi
    # A folder that is given both ways is searched last, after the system's release of the library.
    for folder in "${INCLUDES[@]}"; do
        for flag in "${own[@]}"; do
            [[ $flag != -I* || ! ${flag#-I} -ef ${folder#-idirafter} ]] || continue 2
        done
        after+=("$folder")
    done
    # `#include "../x.h"` goes through this folder, which an older commit may lack.
    folder=$(dirname "./$1")
    mkdir -p "$folder"
    "${compiler[@]}" -iquote "$folder" "${own[@]}" "${after[@]}" "${@:2}"
}

# past_errors COMMAND: builds what can be built. No archive is left from a build that went further.
past_errors() {
    local file
    while IFS= read -r file; do
        [ -e "$SRC/$SOURCE/$file" ] || rm "$file"
    done < <(products '*.a')
    (export MAKEFLAGS=-k && eval "$1") || true
}

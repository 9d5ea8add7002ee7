# shellcheck shell=bash
# How steps.sh builds a commit older than the one that cp_build was written for.
# shellcheck disable=SC2034,SC2154

ENTRY=LLVMFuzzerTestOneInput
THEN=$WORK/then
# The paths that files had at this commit, by those at the head.
declare -A FORMER=()
declare -A COMPILED=()

build_older() {
    attempt build_in harness
    if [ "$FAILED" = 0 ]; then gather; else build_by_own_system; fi
}

# attempt build_in NAME: sets FAILED. In a condition, bash would go on past a failed command.
attempt() {
    set +e
    (set -e && "$@")
    FAILED=$?
    set -e
    TREE=$WORK/$2
    cd "$TREE" || exit
    add_flags
}

# With the first build system of this commit that compiles anything, and past any errors.
build_by_own_system() {
    local main mains
    OWN_SYSTEM=tried
    mapfile -t mains < <(main_files)
    for main in "${mains[@]:-./none}"; do
        steps_for "$main"
        rm -f "$WORK/older.stamp"
        attempt build_in older
        [ -z "$(products '*.[oa]')" ] || break
    done
    gather
}

# The main file of each build system that lies nearest the root, the nearest first.
main_files() {
    local name
    for name in 'meson\.build' 'CMakeLists\.txt' 'configure(\.ac|\.in)?' '(GNUm|M|m)akefile'; do
        (cd "$SRC/$SOURCE" && find . -maxdepth 3 -type f -printf '%d %p\n') | grep -E "/$name$" |
            grep -viE "$SUGGESTIVE|/(docs?|examples?|samples?|bench\w*)/" | LC_ALL=C sort |
            sed -n 1p || true
    done | sort -snk1,1 | cut -d' ' -f2-
}

# shellcheck disable=SC2317
steps_for() {
    FOLDER=${1%/*}
    configure() { :; }
    compile() { make -k -C "$FOLDER" -j"$JOBS"; }
    case ${1##*/} in
        meson.build)
            configure() { meson setup crs-build "$FOLDER" --wrap-mode=nodownload; }
            compile() { ninja -k0 -C crs-build -j "$JOBS"; }
            ;;
        CMakeLists.txt)
            configure() { cmake -G 'Unix Makefiles' -S "$FOLDER" -B crs-build -DBUILD_TESTING=OFF; }
            compile() { make -k -C crs-build -j"$JOBS"; }
            ;;
        configure*) configure() { cd "$FOLDER" && { [ -f configure ] || autoreconf -fi; } && ./configure; } ;;
        none) compile() { :; } ;;
    esac
}

# link_older NAME FILE... [FLAG...]: the head's harness if it fits this commit, and else its own.
link_older() {
    link_harness "$KEPT" "$@" 2>/dev/null && return
    if [ -z "${OWN_SYSTEM:-}" ] && [ -z "$(products '*.[oa]')" ] && [ -n "$(main_files)" ]; then
        build_by_own_system
    fi
    find_headers
    link_with_providers "$KEPT" "$@" || { own_harnesses && link_with_providers "$THEN" "$@"; }
}

find_renames() {
    local old new
    while IFS= read -rd '' _ && IFS= read -rd '' old && IFS= read -rd '' new; do
        FORMER[$new]=$old
    done < <(git diff-tree -r -z -M30% --diff-filter=R --name-status HEAD refs/heads/main)
}

# Any folder may have held the headers, and under other names.
find_headers() {
    local renamed=$WORK/renamed new
    [ "${SEARCHED:-}" != "$TREE" ] || return 0
    SEARCHED=$TREE
    find_renames
    rm -rf "$renamed" && mkdir "$renamed"
    [ ! -d "$KEPT" ] || (cd "$KEPT" && find . -type d -exec mkdir -p "$renamed/{}" \;)
    for new in "${!FORMER[@]}"; do
        [[ $new =~ \.(h|hh|hpp|hxx|inc|c|cc|cpp|cxx)$ ]] || continue
        mkdir -p "$(dirname "$renamed/$new")"
        echo "#include \"$TREE/${FORMER[$new]}\"" >"$renamed/$new"
    done
    mapfile -t -O ${#INCLUDES[@]} INCLUDES < <(
        find "$renamed" -type d -printf '-idirafter%p\n'
        find "$TREE" -regextype egrep -regex '.*\.(h|hh|hpp|hxx)' -printf '-idirafter%h\n-idirafter%h/..\n' |
            LC_ALL=C sort -u
    )
}

# Fills $THEN with this commit's own versions of the kept files. It fails if they are the same.
own_harnesses() {
    local file
    [ -d "$KEPT" ] || return
    find_renames
    rm -rf "$THEN" && cp -r "$KEPT" "$THEN"
    while IFS= read -rd '' file; do
        git cat-file blob "HEAD:${FORMER[$file]:-$file}" >"$THEN/$file" 2>/dev/null ||
            cp "$KEPT/$file" "$THEN/$file"
    done < <(find "$KEPT" -type f -printf '%P\0')
    ! diff -rq "$KEPT" "$THEN" >/dev/null
}

# As link_harness, and compiles the files that name what is missing, wherever they then lay.
link_with_providers() {
    local kept=$1 log=$WORK/link.log files flags link rest
    sort_arguments "${@:3}"
    until link_harness "$@" 2>"$log"; do
        sed -nE "s/.*undefined (reference to .(.*)'|symbol: (.*))$/\2\3/p" "$log" |
            sed -E 's/\(.*//; s/\[.*\]|<.*>//g; s/\W+$//; s/.*\W//; /^$/d' | sort -u >"$log.symbols"
        compile_providers 0 || { [ -z "${BROKEN:-}" ] && compile_providers 1; } || {
            cat "$log" >&2
            return 1
        }
    done
}

# compile_providers 0|1: fails if there is no new one. A file among the tests is the last resort,
# and none while another does not compile, since it may be a mock of that one.
compile_providers() {
    local file object new=1
    while IFS= read -r file <&3; do
        [ -z "${COMPILED[$file]:-}" ] || continue
        object=$WORK/found-${#COMPILED[@]}.o COMPILED[$file]=1 new=0
        if compile_unit "${file#"$TREE"/}" "-D$ENTRY=another_harness" -c "$file" -o "$object"; then
            ar qcsT "$TREE.found.a" "$object"
        else
            BROKEN=1
        fi
    done 3< <(
        grep -zE "$UNITS" "$TREE.files" | xargs -0r grep -slwFf "$log.symbols" -- |
            sed 's|.*|./&\t&|' | suggestive "$1"
    )
    return $new
}

# Where a library's file holds a harness, only the entry point is kept, and under this name.
entry_of() {
    echo "$KEPT/${1%.*}.entry.${1##*.}"
}

# lacks_entry FILE ENTRY: whether the file has not got its harness yet.
lacks_entry() {
    [ -f "$2" ] && ! at_head && ! grep -qsw "$ENTRY" "$1"
}

# append_entries FOLDER: gives its harness to each such file of that copy of the source.
append_entries() {
    local entry file
    while IFS= read -rd '' entry; do
        file=$1/${entry%.entry.*}.${entry##*.}
        if [ -f "$file" ] && lacks_entry "$file" "$KEPT/$entry"; then
            cat "$KEPT/$entry" >>"$file"
        fi
    done < <(find "$KEPT" -name '*.entry.*' -printf '%P\0' 2>/dev/null)
}

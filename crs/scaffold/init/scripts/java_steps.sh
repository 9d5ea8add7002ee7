# shellcheck shell=bash
# What a Maven or Gradle project does differently from steps.sh.
source "$(dirname "${BASH_SOURCE[0]}")/steps.sh"
PATH=$SCRIPTS:$PATH
BUILD_FILES+='|\.gradle(\.kts)?$|(^|/)gradle\.properties$|\.versions\.toml$'
QUICK=(-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC)

# Builds the project, and gathers its classes and the jars that `compile` listed.
build_project() {
    enter harness ""
    if at_head; then
        (compile)
        listed_libraries >"$TREE.libraries"
    else
        set +e
        (set -e && compile)
        local failed=$?
        set -e
        if [ $failed = 0 ]; then listed_libraries; else compile_plainly; fi >"$TREE.libraries"
        # The head's harness may use a library that this commit did not have yet.
        head_libraries >>"$TREE.libraries"
    fi
    mapfile -t LIBRARIES < <(awk '!seen[$0]++' "$TREE.libraries")
}

listed_libraries() {
    find "$TREE" -type d -path '*/target/classes' -prune -print | LC_ALL=C sort
    listed crs-classes
    # The challenge's own Jazzer must be the only one.
    listed crs-classpath | grep '\.jar$' | grep -vE '/com[./]code-intelligence/jazzer(-api)?/' || true
}

listed() {
    find "$TREE" -name "$1" -print0 | LC_ALL=C sort -z | xargs -0r awk 1 | tr : '\n'
}

head_libraries() {
    [ ! -f "$KEPT/libraries" ] || cat "$KEPT/libraries"
}

# For an older commit whose build files need another Gradle, or what was not fetched.
compile_plainly() {
    local classes=$WORK/plain
    rm -rf "$classes" && mkdir "$classes"
    tr '\0' '\n' <"$TREE.files" | grep -E '(^|/)src/main/.*\.java$' |
        grep -vE '(^|/)(buildSrc|build-logic)/|module-info\.java$' | sed 's/.*/"&"/' >"$classes.files"
    javac "${QUICK[@]}" -g -nowarn -encoding UTF-8 -d "$classes" \
        -cp "$(head_libraries | paste -sd:):$classes" "@$classes.files" >&2
    find "$TREE" -type d -path '*/src/main/resources' -prune -exec cp -rT {} "$classes" \;
    echo "$classes"
}

link_older() {
    link_harness "$KEPT" "$@" || { own_harnesses && link_harness "$THEN" "$@"; }
}

# link_harness FOLDER NAME SOURCE [FILE]...: a file is more source, or else a resource.
link_harness() {
    local kept=$1 name=$2 source=$1/$3 helpers=() sources=() file
    # A class of the library that holds a harness is each revision's own.
    [ -f "$source" ] || source=$TREE/$3
    shift 3
    if (($#)); then
        helpers=("$WORK/helpers")
        rm -rf "$WORK/helpers"
        for file; do
            case $file in
                *.java) sources+=("$kept/$file") ;;
                *) install -Dm644 "$kept/$file" "$WORK/helpers/${file#*/resources/}" || return ;;
            esac
        done
        javac "${QUICK[@]}" -g -nowarn -proc:none -encoding UTF-8 -d "$WORK/helpers" \
            -cp "$SRC/jazzer/*:$(IFS=: && echo "${LIBRARIES[*]}")" \
            "$source" "${sources[@]}" || return
    fi
    build_harness "$name" "$source" "${helpers[@]}" "${LIBRARIES[@]}"
}

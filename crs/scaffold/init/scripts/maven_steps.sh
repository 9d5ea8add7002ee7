# shellcheck shell=bash
# What a Maven project does differently from steps.sh.
source "$(dirname "${BASH_SOURCE[0]}")/steps.sh"
PATH=$SCRIPTS:$PATH

# Builds the project, and gathers its classes and the jars that `compile` listed.
build_project() {
    enter harness ""
    (compile)
    # The challenge's own Jazzer must be the only one.
    mapfile -t LIBRARIES < <(
        find "$TREE" -type d -path '*/target/classes' -prune -print | LC_ALL=C sort
        find "$TREE" -name crs-classpath -exec awk 1 {} + | tr : '\n' | grep '\.jar$' |
            grep -v '/com/code-intelligence/' | awk '!seen[$0]++'
    )
}

link_older() {
    link_harness "$KEPT" "$@" || { own_harnesses && link_harness "$THEN" "$@"; }
}

link_harness() {
    local kept=$1 name=$2 source=$1/$3 helpers=()
    # A class of the library that holds a harness is each revision's own.
    [ -f "$source" ] || source=$TREE/$3
    shift 3
    if (($#)); then
        helpers=("$WORK/helpers")
        rm -rf "$WORK/helpers"
        javac -g -nowarn -proc:none -encoding UTF-8 -d "$WORK/helpers" \
            -cp "$SRC/jazzer/jazzer-api.jar:$(IFS=: && echo "${LIBRARIES[*]}")" \
            "$source" "${@/#/$kept/}" || return
    fi
    build_harness "$name" "$source" "${helpers[@]}" "${LIBRARIES[@]}"
}

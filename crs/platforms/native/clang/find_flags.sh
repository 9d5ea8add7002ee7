# find_flags ROOT UNIT CLANG...
# Prints the flags with which clang finds a unit's headers, one a line. Fails if one stays missing.
cd "$1" || exit
unit=$2
shift 2
flags=()

# kbuild keeps each object's command. Its other flags may be gcc's alone.
saved=$(dirname "$unit")/.$(basename "${unit%.*}").o.cmd
if [ -f "$saved" ]; then
    flags+=(-D__NO_FORTIFY) # Or each `memcpy` is a block of checks.
    previous=
    while IFS= read -r word; do
        if [[ $word =~ ^-(I|D|U|std=|nostdinc|include$|isystem$|O|m(32|64)$|fshort-wchar) ||
            $previous =~ ^-(I|include|isystem)$ ]]; then
            flags+=("$word")
        fi
        previous=$word
    done < <(head -1 "$saved" | sed 's/ ; .*//' | xargs printf '%s\n')
elif [ -n "$(find . -maxdepth 3 -name config.h -print -quit)" ]; then
    flags+=(-DHAVE_CONFIG_H)
fi

for _ in $(seq 30); do
    missing=$("$@" "${flags[@]}" -E -o /dev/null "./$unit" 2>&1 |
        sed -n "s/.*fatal error: '\(.*\)' file not found.*/\1/p")
    [ -n "$missing" ] || break
    found=$(find "$PWD" /src /work /usr/include /usr/lib/jvm /opt ${JAVA_HOME:+"$JAVA_HOME/"} \
        -path "*/$missing" -print -quit 2>/dev/null)
    [ -n "$found" ] || break
    flags+=("-I${found%"/$missing"}")
done
[ ${#flags[@]} = 0 ] || printf '%s\n' "${flags[@]}"
[ -z "$missing" ]

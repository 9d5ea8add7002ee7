# fuzz BINARY SECONDS [FLAG...]: restart libFuzzer whenever it ends, until the time is up.
# screen BINARY: run each input in a process of its own.
# CRS_LIMITS has the flags that bound one input. The lines that begin `crs:` are for fuzzer_log.py.
# shellcheck disable=SC2086
here=$(dirname "$0")
binary=$2
exec 2>&1
cd /out || exit 1

# A suppression names a function, so it needs whole stacks, with symbols.
if [[ $ASAN_OPTIONS$LSAN_OPTIONS$UBSAN_OPTIONS = *suppressions=* ]] ||
    { ((CRS_LEAKS)) && nm -D "$binary" 2>&- | grep -q ' T __lsan_default_suppressions'; }; then
    for name in {A,L,UB}SAN_OPTIONS; do
        export "$name=${!name}:symbolize=1:malloc_context_size=30"
    done
fi
# strictly COMMAND...: with no checkpoint. In a copy LeakSanitizer misses the stack's pointers,
# nothing watches the memory, and a slow input is dropped before it can prove a hang.
strictly() {
    LSAN_OPTIONS=$LSAN_OPTIONS:detect_leaks=$CRS_LEAKS CRS_WITHOUT=$CRS_WITHOUT,checkpoints "$@"
}

if [ "$1" = screen ]; then
    for input in "$here"/*.in; do
        strictly timeout -k 1 20 "$binary" $CRS_LIMITS -close_fd_mask=3 -artifact_prefix=/tmp/ "$input"
        echo "crs: ended ${input##*/}"
    done
    exit 0
fi

end=$((SECONDS + $3))
shift 3
EMPTY=da39a3ee5e6b4b0d3255bfef95601890afd80709
STUCK_SECONDS=20
LEAK_CHECKS=8
export CRS_CURRENT=/tmp/crs-current CRS_ARTIFACTS=$here/new CRS_SKIP_EMPTY=
mutates=1 longest=0
[[ $* != *-runs=0* ]] || mutates=0
[[ ! "$* $CRS_LIMITS" =~ .*-max_len=([0-9]+) ]] || longest=${BASH_REMATCH[1]}
corpus=$here/corpus
if [ -n "${CRS_SPOOL:-}" ]; then
    # libFuzzer lists and rereads its corpus all the time, which a network volume should be spared.
    cp -r "$corpus" /tmp/corpus && corpus=/tmp/corpus
fi
export CRS_CORPUS=$corpus
mkdir /tmp/{leaky,long,unchecked}
ls "$corpus" >/tmp/given

has_files() { compgen -G "$1/*" >/dev/null; }
allow_a_start() { end=$((end > SECONDS + 1 ? end : SECONDS + 2)); }
# add FOLDER PREFIX: stores standard input as libFuzzer would, by its SHA-1, and sets `name`.
add() {
    name=$(tee /tmp/added | sha1sum)
    name=$2${name%% *}
    cp /tmp/added "$1/.added" && mv "$1/.added" "$1/$name"
}
# The head of the file that mutator/current_input.h keeps.
read_current() {
    runs='' pid=0 running=0
    [ ! -s $CRS_CURRENT ] || read -r runs pid running size < <(od -An -v -tu8 -w32 -N32 $CRS_CURRENT)
}
# ended HOW: saves the input that the fuzzer died on, if any.
ended() {
    read_current
    name=
    ((!running)) || add "$here/new" lost- < <(tail -c +33 $CRS_CURRENT | head -c "$size")
    [ -z "$runs" ] || printf '\ncrs: ran %s\n' "$runs${name:+ $name}"
    rm -f $CRS_CURRENT
    printf '\ncrs: ended %s\n' "$1"
}
# An input in the corpus that crashes would stop every restart at the same point.
collect_artifacts() {
    has_files "$here/new" || return 0
    local artifact file
    for artifact in "$here"/new/leak-*; do
        [ ! -e "$corpus/${artifact##*-}" ] || mv "$corpus/${artifact##*-}" /tmp/leaky
    done
    # libFuzzer cuts a long input short as it loads it, so that it crashes under another name.
    if [ -n "$name" ] && ((longest && size == longest)); then
        for file in $(find "$corpus" -type f -size "+${size}c"); do
            ! cmp -sn "$size" "$file" "$here/new/$name" || mv "$file" /tmp/long
        done
    fi
    for artifact in "$here"/new/*; do
        printf '%s\0' {"$corpus","$here/corpus"}/"${artifact##*-}"
    done | xargs -0 rm -f
    printf '%s\0' "$here"/new/* | xargs -0 mv -t "$here/found/"
}
put_back() { ! has_files "$1" || { cp -n "$1"/* "$here/corpus"; mv -f "$1"/* "$corpus"; }; }

# merge TO FROM: adds only the inputs that add coverage. With -close_fd_mask, the process that
# runs them would have nowhere to report a crash.
merge() {
    timeout -k 1 300 "$binary" -merge=1 $CRS_LIMITS -detect_leaks=0 \
        -artifact_prefix="$here/new/" "$@" >/dev/null
    status=$?
    # The input that a time limit interrupts has done no wrong.
    ((status != 124 && status != 137)) || rm -f $CRS_CURRENT
    ended merging
    collect_artifacts
    allow_a_start
    return $status
}
if [ -n "${CRS_PRUNE:-}" ] && mkdir /tmp/kept && merge /tmp/kept "$corpus"; then
    for folder in "$corpus" "$here/corpus"; do
        rm -r "$folder" && cp -r /tmp/kept "$folder"
    done
fi
if has_files "$here/offered"; then
    merge "$corpus" "$here/offered"
fi

# relay COMMAND...: prints its exit status, and ends once its output does. That goes on for as long
# as a checkpoint runs in the first process's place.
relay() {
    { { "$@" 2>&1 3>&-; echo $? >&3; } | cat >&2; } 3>&1
}
# run FLAG... FOLDER: one start of libFuzzer. Sets `status`, which is `early` for the harness's own 0.
run() {
    local before='' patience=5
    {
        # A harness that takes the alarm for itself never times out.
        until read -rt $STUCK_SECONDS status || (($? <= 128)); do
            read_current
            [[ $running = 0 || $runs != "$before" ]] || kill -KILL "$pid"
            before=$runs
        done
        # A checkpoint may have saved the input already.
        read_current
        if [[ $status = 0 && -n $runs ]] && { ((running)) || compgen -G "$here/new/lost-*" >/dev/null; }; then
            status=early
        fi
        # A child that the harness leaves behind holds the pipe too, perhaps for ever.
        [[ $status = 0 || $* = *-runs=0* ]] || patience=$((end > SECONDS ? end - SECONDS + 15 : 15))
        read -rt $patience || (($? <= 128)) || forget_if_busy
    } < <(relay "$binary" -artifact_prefix="$here/new/" "$@")
    [ "$corpus" = "$here/corpus" ] || cp -rn "$corpus" "$here"
    ended "$status"
}
# A checkpoint that is still getting through inputs has not died on one.
forget_if_busy() {
    read_current
    before=$runs
    ((!running)) || sleep 1
    read_current
    [ "$runs" = "$before" ] || rm -f $CRS_CURRENT
}

failures=0 strict_starts=$CRS_STRICT_STARTS
# The clock counts whole seconds, so a short round could be over before it began.
first=1
while (((left = end - SECONDS) > 0 && failures < 3 || first)); do
    left=$((left > 0 ? left : 1)) first=0
    if (((strict = strict_starts > 0))); then
        strictly run -max_total_time=$left "$@" $CRS_LIMITS -detect_leaks=1 "$corpus"
    else
        run -max_total_time=$left "$@" $CRS_LIMITS -detect_leaks=0 "$corpus"
    fi
    [ "$status" != 0 ] || { failures=0 && break; }
    ((failures++))
    if ! has_files "$here/new"; then
        # With 70, a checkpoint took over from a slow input.
        [ "$status" = 70 ] || echo "crs: vanished $status"
    elif ! compgen -G "$here/new/*-$EMPTY" >/dev/null; then
        ((failures = 0, strict_starts--))
    elif [ -z "$CRS_SKIP_EMPTY" ]; then
        # libFuzzer always starts with the empty input. It also saves a crash at exit as that.
        CRS_SKIP_EMPTY=1 failures=0
        [ -z "$name" ] || allow_a_start
    else
        strict_starts=0
    fi
    collect_artifacts
    # An input that only leaks is a good one to go on from.
    ((strict_starts > 0 || !mutates)) || put_back /tmp/leaky
    if ((!failures)) && ! has_files "$corpus"; then
        ((mutates)) || { echo "crs: ended every input" && break; }
        # With no corpus libFuzzer starts from a newline, which may be what crashed.
        add "$corpus" '' < <(head -c $((RANDOM % 64 + 1)) /dev/urandom)
    fi
done

# What joined the corpus while leaks went unwatched. libFuzzer ends at the first that leaks.
if ((CRS_LEAKS && mutates && failures < 3)) && [[ $strict = 0 || $status != 0 ]]; then
    ls "$corpus" | grep -vxFf /tmp/given | (cd "$corpus" && xargs -r cp -t /tmp/unchecked)
    for ((check = 0; check < LEAK_CHECKS; check++)); do
        has_files /tmp/unchecked || break
        CRS_SKIP_EMPTY=1 strictly run "$@" $CRS_LIMITS -detect_leaks=1 -runs=0 /tmp/unchecked
        has_files "$here/new" || break
        for artifact in "$here"/new/*; do
            rm -f "/tmp/unchecked/${artifact##*-}"
        done
        collect_artifacts
    done
fi
put_back /tmp/leaky
put_back /tmp/long
((failures < 3))

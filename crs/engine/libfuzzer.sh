# fuzz BINARY SECONDS [FLAG...]: restart libFuzzer whenever it ends, until the time is up.
# screen BINARY: run each input in a process of its own.
tray=$(dirname "$0")
binary=$2
exec 2>&1
cd /out || exit 1

if [ "$1" = screen ]; then
    for input in "$tray"/*.in; do
        timeout -k 1 20 "$binary" -timeout=5 -close_fd_mask=3 -artifact_prefix=/tmp/ "$input"
        echo "crs: ended ${input##*/}"
    done
    exit 0
fi

end=$((SECONDS + $3))
shift 3
EMPTY=da39a3ee5e6b4b0d3255bfef95601890afd80709
failures=0
corpus=$tray/corpus
if [ -n "${CRS_SPOOL:-}" ]; then
    # libFuzzer lists and rereads its corpus all the time, which a network volume should be spared.
    cp -r "$corpus" /tmp/corpus && corpus=/tmp/corpus
fi
# merge TO FROM: adds only the inputs that add coverage.
merge() {
    timeout -k 1 300 "$binary" -merge=1 -timeout=2 -close_fd_mask=3 -detect_leaks=0 \
        -artifact_prefix="$tray/new/" "$@"
    status=$?
    echo "crs: ended merging"
    end=$((end > SECONDS + 1 ? end : SECONDS + 2))
    return $status
}
if [ -n "${CRS_PRUNE:-}" ] && mkdir /tmp/kept && merge /tmp/kept "$corpus"; then
    for folder in "$corpus" "$tray/corpus"; do
        rm -r "$folder" && cp -r /tmp/kept "$folder"
    done
fi
if compgen -G "$tray/offered/*" >/dev/null; then
    merge "$corpus" "$tray/offered"
fi
# relay COMMAND...: prints its exit status, and ends once its output does. That goes on for as long
# as a checkpoint runs in the first process's place.
relay() {
    { { "$@" 2>&1 3>&-; echo $? >&3; } | cat >&2; } 3>&1
}
while (((left = end - SECONDS) > 0 && failures < 3)); do
    {
        read -r status
        # A child that the harness leaves behind holds the pipe too, perhaps for ever.
        patience=5
        [[ $status = 0 || $* = *-runs=0* ]] || patience=$((end > SECONDS ? end - SECONDS + 15 : 15))
        read -rt $patience
    } < <(relay "$binary" -max_total_time=$left -artifact_prefix="$tray/new/" "$@" "$corpus")
    [ "$corpus" = "$tray/corpus" ] || cp -rn "$corpus" "$tray"
    echo "crs: ended $status"
    ((status == 0)) && exit 0
    ((failures++))
    if compgen -G "$tray/new/*" >/dev/null; then
        # libFuzzer starts with the empty input, so a check of given inputs cannot get past that.
        [[ $* = *-runs=0* && -e $tray/new/crash-$EMPTY ]] || failures=0
        # An input in the corpus that crashes would stop every restart at the same point.
        for artifact in "$tray"/new/*; do
            printf '%s\0' {"$corpus","$tray/corpus"}/"${artifact##*-}"
        done | xargs -0 rm -f
        printf '%s\0' "$tray"/new/* | xargs -0 mv -t "$tray/found/"
    fi
done
((failures < 3))

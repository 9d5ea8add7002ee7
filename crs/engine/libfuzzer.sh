# fuzz BINARY SECONDS [FLAG...]: restart libFuzzer after each crash, until the time is up.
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
failures=0
corpus=$tray/corpus
if [ -n "${CRS_SPOOL:-}" ]; then
    # libFuzzer lists and rereads its corpus all the time, which a network volume should be spared.
    cp -r "$corpus" /tmp/corpus && corpus=/tmp/corpus
fi
while ((SECONDS < end && failures < 3)); do
    "$binary" -max_total_time=$((end - SECONDS)) -artifact_prefix="$tray/new/" "$@" "$corpus"
    status=$?
    [ "$corpus" = "$tray/corpus" ] || cp -rn "$corpus" "$tray"
    echo "crs: ended $status"
    ((status == 0)) && exit 0
    ((failures++))
    for artifact in "$tray"/new/*; do
        [ -e "$artifact" ] || continue
        failures=0
        # An input in the corpus that crashes would stop every restart at the same point.
        rm -f {"$corpus","$tray/corpus"}/"${artifact##*-}"
        mv "$artifact" "$tray/found/"
    done
done
((failures < 3))

# BINARY: run the inputs 0.in, 1.in... beside this script, and write what they did to its folder.
here=$(dirname "$0")
binary=$1
cd /out || exit 1

# The tools must be of the compiler's own release, so those beside it come first.
PATH=$(dirname "$(readlink -f "$(command -v clang)")"):$PATH
command -v llvm-cov llvm-profdata >/dev/null || exit 1

# shellcheck disable=SC2206
command=("$binary" $CRS_LIMITS -max_len=0 -detect_leaks=0 -artifact_prefix=/tmp/)
run() { "${command[@]}" "$@" >/tmp/log 2>&1; }
count_begun() { grep -ac "Running: $here/" /tmp/log; }

# Most variants of a hang hang too. So once two inputs have used up libFuzzer's limit, one is
# taken to hang when it takes far longer than any that ended.
hangs=0 slowest=0
run_impatiently() {
    local pause=$((100 + 10 * slowest)) before=0 begun
    printf -v pause %d.%03d $((pause / 1000)) $((pause % 1000))
    : >/tmp/log
    "${command[@]}" "$@" >/tmp/log 2>&1 &
    while sleep "$pause" && kill -0 $! 2>&-; do
        begun=$(count_begun)
        if ((begun && begun == before && begun > $(grep -ac "Executed $here/" /tmp/log))); then
            kill -KILL $! && wait $! 2>&-
            return 70
        fi
        before=$begun
    done
    wait $!
}

# A crash takes the counts with it, so the inputs that end the process are found first.
waiting=()
for ((n = 0; n < $2; n++)); do waiting+=("$here/$n.in"); done
sound=()
while ((${#waiting[@]})); do
    ((hangs < 2)) && runner=run || runner=run_impatiently
    if $runner "${waiting[@]}"; then
        sound+=("${waiting[@]}")
        break
    else
        status=$?
    fi
    begun=$(count_begun)
    ((begun)) || exit 1
    ((hangs += status == 70))
    slowest=$({ echo "$slowest" && sed -En 's/.*Executed .* in ([0-9]+) ms$/\1/p' /tmp/log; } |
        sort -n | tail -1)
    echo "crs: ended $status ${waiting[begun - 1]##*/}"
    sound+=("${waiting[@]:0:begun-1}")
    waiting=("${waiting[@]:begun}")
done
((${#sound[@]})) || exit 0

LLVM_PROFILE_FILE=/tmp/counts/%m.profraw run "${sound[@]}" || exit 1
echo "crs: output $(sed -n "\|Running: $here/|,\$p" /tmp/log |
    sed "s|Running: $here/.*||; s|Executed $here/.*||" | cksum)"
libraries=$(ldd "$binary" | sed -En 's,.* => (/(out|src|work)/[^ ]+) .*,-object=\1,p')
llvm-profdata merge -sparse /tmp/counts/*.profraw -o /tmp/counts/all || exit 1
# shellcheck disable=SC2086
llvm-cov export -format=lcov -skip-functions -num-threads=1 -instr-profile=/tmp/counts/all \
    "$binary" $libraries >/tmp/lines || exit 1
grep -aE '^(SF|DA):' /tmp/lines >"$here/lines"

LSAN_OPTIONS=$LSAN_OPTIONS:detect_leaks=1 run "${sound[@]}"
grep -a '^SUMMARY: .* leaked' /tmp/log
exit 0

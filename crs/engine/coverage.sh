# BINARY: run the inputs 0.in, 1.in... beside this script, and write what they did to its folder.
tray=$(dirname "$0")
binary=$1
cd /out || exit 1

# The tools must be of the compiler's own release, so those beside it come first.
PATH=$(dirname "$(readlink -f "$(command -v clang)")"):$PATH
command -v llvm-cov llvm-profdata >/dev/null || exit 1

run() { "$binary" -timeout=5 -detect_leaks=0 -artifact_prefix=/tmp/ "$@" >/tmp/log 2>&1; }

# A crash takes the counts with it, so the inputs that end the process are found first.
waiting=()
for ((n = 0; n < $2; n++)); do waiting+=("$tray/$n.in"); done
sound=()
while ((${#waiting[@]})); do
    if run "${waiting[@]}"; then
        sound+=("${waiting[@]}")
        break
    else
        status=$?
    fi
    begun=$(grep -ac "Running: $tray/" /tmp/log)
    ((begun)) || exit 1
    echo "crs: ended $status ${waiting[begun - 1]##*/}"
    sound+=("${waiting[@]:0:begun-1}")
    waiting=("${waiting[@]:begun}")
done
((${#sound[@]})) || exit 0

LLVM_PROFILE_FILE=/tmp/counts/%m.profraw run "${sound[@]}" || exit 1
echo "crs: output $(sed -n "\|Running: $tray/|,\$p" /tmp/log |
    sed "s|Running: $tray/.*||; s|Executed $tray/.*||" | cksum)"
libraries=$(ldd "$binary" | sed -En 's,.* => (/(out|src|work)/[^ ]+) .*,-object=\1,p')
llvm-profdata merge -sparse /tmp/counts/*.profraw -o /tmp/counts/all || exit 1
# shellcheck disable=SC2086
llvm-cov export -format=lcov -skip-functions -num-threads=1 -instr-profile=/tmp/counts/all \
    "$binary" $libraries >/tmp/lines || exit 1
grep -aE '^(SF|DA):' /tmp/lines >"$tray/lines"

LSAN_OPTIONS=$LSAN_OPTIONS:detect_leaks=1 run "${sound[@]}"
grep -a '^SUMMARY: .* leaked' /tmp/log
exit 0

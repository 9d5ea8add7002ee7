# baselines.sh TOOL SECONDS HARNESS...: fuzz every harness at once, sharing the caller's cores.
# /trial holds seeds/ and a dictionary, and gets a folder for each harness.
tool=$1
seconds=$2
shift 2
cd /out || exit 1

put_artifacts_away() {
    for artifact in new/*; do
        [ -e "$artifact" ] || continue
        # Left in the corpus, it would stop every restart at the same point.
        rm -f "corpus/${artifact##*-}"
        [ -e "crashes/${artifact#new/}" ] && rm "$artifact" || mv "$artifact" crashes/
    done
}

run_libfuzzer() {
    local flags=(-timeout=5 -close_fd_mask=3 -detect_leaks=0 -print_funcs=0)
    [ -s /trial/dictionary ] && flags+=(-dict=/trial/dictionary)
    export ASAN_OPTIONS=detect_leaks=0:symbolize=0 MSAN_OPTIONS=symbolize=0
    export UBSAN_OPTIONS=symbolize=0:halt_on_error=1
    mkdir new crashes
    cp -r /trial/seeds corpus
    while ((SECONDS < seconds)); do
        "/out/$1" "${flags[@]}" "${@:2}" -max_total_time=$((seconds - SECONDS)) \
            -artifact_prefix=new/ corpus >last.log 2>&1 && return
        # Without an input to show for it, the failure is the fuzzer's own.
        compgen -G 'new/*' >/dev/null || { tail last.log; return 1; }
        put_artifacts_away
    done
}

# Through the challenge's own cp_pov, which knows the class path and the working directory.
run_jazzer() {
    local flags="--keep_going=0 -timeout=5 -print_funcs=0 -artifact_prefix=$PWD/new/"
    [ -s /trial/dictionary ] && flags+=" -dict=/trial/dictionary"
    mkdir new crashes
    cp -r /trial/seeds corpus
    while ((SECONDS < seconds)); do
        # A long run pays for the optimising compiler, which cp_pov leaves out.
        JVM_OPTS=-XX:+TieredCompilation FUZZER_CMD_OPTS="$flags -max_total_time=$((seconds - SECONDS))" \
            bash /scripts/cp_pov "$PWD/corpus" "$1" >last.log 2>&1
        grep -q '^INFO: Seed:' last.log || { tail last.log; return 1; }
        put_artifacts_away
    done
}

run_afl() {
    local flags=(-m none -t 1000+ -c "/out/$1.cmplog")
    [ -s /trial/dictionary ] && flags+=(-x /trial/dictionary)
    unset ASAN_OPTIONS MSAN_OPTIONS UBSAN_OPTIONS
    export AFL_NO_UI=1 AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 AFL_FAST_CAL=1
    export AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 AFL_FORKSRV_INIT_TMOUT=60000
    afl-fuzz -i /trial/seeds -o . -V "$seconds" "${flags[@]}" -- "/out/$1" >last.log 2>&1 ||
        { tail last.log; return 1; }
}

for harness; do
    mkdir "/trial/$harness" && cd "/trial/$harness" || exit 1
    case $tool in
        afl) run_afl "$harness" & ;;
        jazzer) run_jazzer "$harness" & ;;
        libfuzzer) run_libfuzzer "$harness" & ;;
        libfuzzer-fork)
            run_libfuzzer "$harness" -fork=1 -ignore_crashes=1 -ignore_timeouts=1 -ignore_ooms=1 &
            ;;
    esac
done
for _; do
    wait -n || exit 1
done

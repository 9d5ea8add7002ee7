# Read through BASH_ENV by the first shell of a run of the tests, inside the sandbox.
unset BASH_ENV

# Go on past a failure, so that the tests behind it run too. The challenge's own choices stand.
export MAKEFLAGS=${MAKEFLAGS--k${CRS_MORE_JOBS:+ -j$CRS_MORE_JOBS}}
if [ -n "${CRS_MAVEN_GOES_ON-}" ]; then
    export MAVEN_OPTS="-Dmaven.test.failure.ignore=true ${MAVEN_OPTS-}"
fi
if [ -n "${CRS_MORE_JOBS-}" ]; then
    export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL-$CRS_MORE_JOBS}
    export HARNESS_OPTIONS=${HARNESS_OPTIONS-j$CRS_MORE_JOBS}
    export MESON_TESTTHREADS=${MESON_TESTTHREADS-$CRS_MORE_JOBS}
fi

# Writes: samples taken, those in which a thread wanted a core, and clock ticks of CPU used.
# It is an orphan, so that a script's `wait` does not wait for it.
( (
    set +eu
    samples=0 busy=0
    while sleep 0.5 && [ -d /proc/$$ ]; do
        ticks=0 wanted=0
        for process in /proc/[0-9]*; do
            [ "$process" != "/proc/$BASHPID" ] && read -r stat <"$process/stat" || continue
            set -- ${stat##*) }
            ticks=$((ticks + ${12:-0} + ${13:-0} + ${14:-0} + ${15:-0}))
            for thread in "$process"/task/*; do
                [ $wanted = 0 ] && read -r stat <"$thread/stat" || break
                [[ ${stat##*) } != R* ]] || wanted=1
            done
        done
        samples=$((samples + 1)) busy=$((busy + wanted))
        echo "$samples $busy $ticks" >/work/.crs-load
    done
) </dev/null >/dev/null 2>&1 & )

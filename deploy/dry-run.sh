#!/usr/bin/env bash
# Takes the bundled challenge through the whole stack with no route out. It uses a project and
# folders of its own, so a run in cp_root/ and crs_scratch/ is left alone.
set -euo pipefail
cd "$(dirname "$0")/.."

read -ra compose <<<"${COMPOSE:-docker compose}"
out=$PWD/build/dry-run
export COMPOSE_PROJECT_NAME=crs-dry-run OFFLINE=true IAPI_PORT=0 LITELLM_PORT=0 REPORT_PORT=0
export CP_ROOT_DIR=$out/cp_root SCRATCH_DIR=$out/crs_scratch
export CRS_DEMO=1 CRS_STOP_AFTER=2 CRS_TIME=20m

fail() {
    echo "The dry run failed: $* See $out/services.log." >&2
    exit 1
}

finish() {
    "${compose[@]}" logs --no-color --timestamps >"$out/services.log"
    "${compose[@]}" --progress quiet down --volumes
}

# A patch that is "accepted" only builds. The judge's tests and replays come after.
patches_that_pass() {
    "${compose[@]}" logs iapi | grep '"gp_checks"' | grep -Ec '"reason": ?""'
}

mkdir -p "$CP_ROOT_DIR" "$SCRATCH_DIR"
for image in $("${compose[@]}" config --images | sort -u); do
    docker image inspect "$image" >/dev/null 2>&1 || "${compose[@]}" build
done
"${compose[@]}" --progress quiet down --volumes
trap finish EXIT
"${compose[@]}" --progress quiet run --rm -T postgres find /cp_root /crs_scratch -mindepth 1 -delete

SECONDS=0
"${compose[@]}" --progress quiet up --detach --no-build --pull never
for network in $("${compose[@]}" ps --all --quiet |
    xargs docker inspect --format '{{range $name, $_ := .NetworkSettings.Networks}}{{$name}} {{end}}' |
    xargs -n 1 | sort -u); do
    [ "$(docker network inspect --format '{{.Internal}}' "$network")" = true ] ||
        fail "the network $network has a route out."
    echo "The network $network has no route out."
done

"${compose[@]}" exec -T postgres crs-await-demo 1260 || fail "the report is not as expected."
limit=$((SECONDS + 300))
until [ "$(patches_that_pass)" = 2 ]; do
    ((SECONDS < limit)) || fail "the judge did not pass both patches."
    sleep 2
done
unwell=$("${compose[@]}" ps --format '{{.Service}} {{.State}} {{.Health}}' |
    awk '$2 != "running" || ($3 != "" && $3 != "healthy") { print $1 }' | xargs)
[ -z "$unwell" ] || fail "not healthy: $unwell."
echo "Both patches pass the judge's checks, after $SECONDS s. The results are in $SCRATCH_DIR/crs."

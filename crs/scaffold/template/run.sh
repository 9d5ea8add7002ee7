#!/usr/bin/env bash
# Builds, tests and runs this challenge inside its Docker image.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

usage() {
    cat <<USAGE
usage: run.sh [-h] [-v] [-x] COMMAND [ARGS]

  build [PATCH SOURCE]     build, after applying PATCH to src/SOURCE
  run_pov BLOB HARNESS     run one input through the named harness
  run_tests                run the functionality tests
  custom CMD [ARGS...]     run any command in the container

  -v   say what is being done
  -x   exit with the container's exit code
USAGE
}

die() {
    echo "run.sh: $*" >&2
    exit 1
}

verbose=false
pass_exit_code=false
while getopts hvx flag; do
    case $flag in
        h) usage; exit 0 ;;
        v) verbose=true ;;
        x) pass_exit_code=true ;;
        *) usage >&2; exit 1 ;;
    esac
done
shift $((OPTIND - 1))
[ $# -gt 0 ] || { usage >&2; exit 1; }
command=$1
shift

[ -f "$ROOT/.env.project" ] || die "$ROOT/.env.project is missing"
# shellcheck source=/dev/null
source "$ROOT/.env.project"

: "${DOCKER_IMAGE_NAME:=$(yq -r .docker_image "$ROOT/project.yaml")}"
: "${DOCKER_VOL_ARGS:=-v $ROOT/src:/src -v $ROOT/out:/out -v $ROOT/work:/work}"
: "${DOCKER_RUN_ENV_FILE:=$ROOT/.env.docker}"
: "${DOCKER_USER_ARGS:=-e LOCAL_USER=$(id -u):$(id -g)}"
if [ -f "$DOCKER_RUN_ENV_FILE" ]; then
    : "${DOCKER_ENV_ARGS:=--env-file $DOCKER_RUN_ENV_FILE}"
fi
docker image inspect "$DOCKER_IMAGE_NAME" >/dev/null || die "no image $DOCKER_IMAGE_NAME"
mkdir -p "$ROOT/work" "$ROOT/out/output"

case $command in
    build)
        if [ $# -eq 2 ]; then
            [ -f "$1" ] || die "no patch file $1"
            [ -d "$ROOT/src/$2" ] || die "no source $2"
            # shellcheck disable=SC2086
            git -C "$ROOT/src/$2" apply ${PATCH_EXTRA_ARGS:-} "$(realpath "$1")" ||
                die "the patch does not apply"
        elif [ $# -ne 0 ]; then
            die "build takes no argument, or a patch file and a source"
        fi
        inner=(cmd_harness.sh build)
        ;;
    run_pov)
        [ $# -eq 2 ] || die "run_pov takes a blob file and a harness name"
        [ -f "$1" ] || die "no blob file $1"
        cp "$1" "$ROOT/work/tmp_blob"
        inner=(cmd_harness.sh pov /work/tmp_blob "$2")
        ;;
    run_tests) inner=(cmd_harness.sh tests) ;;
    custom)
        [ $# -gt 0 ] || die "custom takes a command"
        inner=("$@")
        ;;
    *) die "unknown command $command" ;;
esac

logs=$ROOT/out/output/$(date +%s.%N)--$command
mkdir "$logs"
if $verbose; then
    echo "<DEBUG> created output directory: $logs"
fi

# The settings are lists of words, so they are left unquoted.
set +e
# shellcheck disable=SC2086
docker run --cidfile "$logs/docker.cid" $DOCKER_VOL_ARGS ${DOCKER_ENV_ARGS:-} $DOCKER_USER_ARGS \
    ${DOCKER_EXTRA_ARGS:-} ${CP_DOCKER_EXTRA_ARGS:-} "$DOCKER_IMAGE_NAME" "${inner[@]}"
status=$?
set -e
[ -s "$logs/docker.cid" ] || exit "$status"

container=$(<"$logs/docker.cid")
docker logs "$container" >"$logs/stdout.log" 2>"$logs/stderr.log"
printf %s "$status" >"$logs/exitcode"
docker rm -f "$container" >/dev/null
if $pass_exit_code; then
    exit "$status"
fi

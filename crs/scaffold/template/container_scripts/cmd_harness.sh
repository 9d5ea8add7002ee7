#!/usr/bin/env bash
# Starts cp_build, cp_pov or cp_tests from this folder.
set -euo pipefail

case ${1:-} in
    build | pov | tests) exec "$(dirname "${BASH_SOURCE[0]}")/cp_$1" "${@:2}" ;;
    *) echo "usage: cmd_harness.sh build | pov BLOB HARNESS | tests" >&2; exit 1 ;;
esac

#!/usr/bin/env bash
# Runs the command as the caller, so that the files it writes belong to them.
set -euo pipefail

if [ -z "${LOCAL_USER:-}" ] || [ "${LOCAL_USER%:*}" = 0 ]; then
    exec "$@"
fi
exec setpriv --reuid "${LOCAL_USER%:*}" --regid "${LOCAL_USER#*:}" --clear-groups "$@"

#!/usr/bin/env bash
# Installs the LiteLLM proxy into .tools/litellm. Its packages would clash with those of crs.
set -euo pipefail
cd "$(dirname "$0")/.."

mkdir -p .tools
exec 9>.tools/litellm.lock
flock 9
cmp -s scripts/litellm.txt .tools/litellm/installed.txt && exit

echo "Installing the LiteLLM proxy into .tools/litellm/" >&2
uv=$(command -v uv || echo .tools/bin/uv)
rm -rf .tools/litellm
"$uv" venv --quiet --no-project --python '>=3.11,<3.15' .tools/litellm
"$uv" pip sync --quiet --python .tools/litellm scripts/litellm.txt
cp scripts/litellm.txt .tools/litellm/installed.txt

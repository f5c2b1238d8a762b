#!/bin/sh
# usage: install.sh CACHE    Installs whichever of the pinned agent CLIs are not in that folder yet.
set -eu
cache=$1
mkdir -p "$cache"
PATH=$cache/node/bin:$PATH

if ! node -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' 2>/dev/null; then
    command -v micromamba >/dev/null || { echo "The agents need Node 22, or micromamba to fetch it." >&2; exit 1; }
    micromamba create --quiet --yes --prefix "$cache/node" --channel conda-forge 'nodejs=22'
    hash -r
fi

from_npm() {
    folder=$cache/$1
    shift
    # npm writes its lock file last, so an install that was cut short is done again.
    [ -e "$folder/package-lock.json" ] || npm install --no-audit --no-fund --prefix "$folder" "$@"
}

for version in 2.1.358 2.0.30 1.0.100; do
    from_npm "claude-$version" "@anthropic-ai/claude-code@$version"
done
from_npm npm @openai/codex@0.177.4 @google/gemini-cli@0.72.0 opencode-ai@1.19.5 @qwen-code/qwen-code@0.24.4

if [ ! -x "$cache/venv/bin/aider" ]; then
    python3 -m venv "$cache/venv"
    "$cache/venv/bin/pip" install --quiet --no-compile aider-chat==0.86.2
fi

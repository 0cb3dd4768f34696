#!/usr/bin/env bash
# install-langgraph.sh: install the benchmark's baseline into $HUBSPOKE_TOOLS/langgraph.
set -euo pipefail

dir="${HUBSPOKE_TOOLS:-.tools}/langgraph"
mkdir -p "$dir"
cp "$(dirname "${BASH_SOURCE[0]}")"/../bench/langgraph/* "$dir"
cd "$dir"
[[ -f node_modules/better-sqlite3/build/Release/better_sqlite3.node ]] && exit 0
npm install --silent --ignore-scripts
# The SQLite binding is built against the headers of the Node that is installed, so nothing else is downloaded.
prefix=$(node -p 'require("path").resolve(process.execPath, "../..")')
cd node_modules/better-sqlite3
npm_config_nodedir=$prefix npm run --silent build-release >build.log 2>&1 || { tail build.log >&2; exit 1; }

#!/usr/bin/env bash
# install-claude.sh VERSION...: install releases of Claude Code from npm, each as $HUBSPOKE_TOOLS/claude-VERSION/claude.
set -euo pipefail
shopt -s nullglob

for version in "$@"; do
  dir="${HUBSPOKE_TOOLS:-.tools}/claude-$version"
  [[ -x $dir/claude ]] && continue
  # The package's install script only copies the native binary, which a link does as well.
  npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --loglevel error "@anthropic-ai/claude-code@$version"
  native=("$dir"/node_modules/@anthropic-ai/claude-code-*/claude)
  if ((${#native[@]} == 0)); then
    echo "npm has no Claude Code $version binary for this system" >&2
    exit 1
  fi
  ln -sf "${native[0]#"$dir/"}" "$dir/claude"
done

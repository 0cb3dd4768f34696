#!/usr/bin/env bash
# install-conda.sh PACKAGE VERSION: install a package from conda-forge into $HUBSPOKE_TOOLS/PACKAGE-VERSION.
set -euo pipefail

mkdir -p "${HUBSPOKE_TOOLS:=.tools}"
dir="$(cd "$HUBSPOKE_TOOLS" && pwd)/$1-$2"
[[ -d $dir/bin ]] && exit 0
for installer in micromamba mamba conda; do
  if command -v "$installer" >/dev/null; then
    exec "$installer" create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge "$1=$2"
  fi
done
echo "Installing $1 $2 needs micromamba, mamba or conda. Or put your own copy in $dir/bin." >&2
exit 1

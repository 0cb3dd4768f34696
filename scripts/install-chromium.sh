#!/usr/bin/env bash
# install-chromium.sh: make $HUBSPOKE_TOOLS/chromium start this machine's Chrome or Chromium, installing Debian's if there is none.
set -euo pipefail

find_browser() {
  local name
  for name in google-chrome chromium chromium-browser \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" /Applications/Chromium.app/Contents/MacOS/Chromium; do
    command -v "$name" && return
  done
  return 1
}

if ! find_browser >/dev/null && command -v apt-get >/dev/null; then
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  [[ $(id -u) == 0 ]] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update --quiet
  "${as_root[@]}" apt-get install --yes --quiet --no-install-recommends chromium
fi
if ! browser=$(find_browser); then
  echo "The tests of the live page need Chromium or Chrome on PATH." >&2
  exit 1
fi

mkdir -p "${HUBSPOKE_TOOLS:=.tools}"
starter=$(mktemp "$HUBSPOKE_TOOLS/chromium.XXXXXX")
printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$browser" >"$starter"
chmod 755 "$starter"
mv "$starter" "$HUBSPOKE_TOOLS/chromium"

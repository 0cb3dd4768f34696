name: hubspoke lint
description: Reports what will break in Claude Code plugins, as annotations on the lines concerned.
branding:
  icon: check-circle
  color: orange

inputs:
  paths:
    description: What to lint, one path on a line.
    default: .
  since:
    description: A commit. Only the findings added since then are reported. It is fetched if the checkout lacks it.
  baseline:
    description: A baseline file, whose findings are left out.
  claude-code:
    description: The range of Claude Code versions to judge by, such as ">=2.1.219".
  fail-on:
    description: The mildest finding that fails the step, which is error, warning or never.
  sarif-file:
    description: A file to which the findings are also written as SARIF.

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: stable
        cache: false
    - name: Install hubspoke
      shell: bash
      run: |
        CGO_ENABLED=0 GOBIN="$RUNNER_TEMP/hubspoke-bin" go install -C "$GITHUB_ACTION_PATH" ./cmd/hubspoke
        echo "$RUNNER_TEMP/hubspoke-bin" >>"$GITHUB_PATH"
    - name: Lint
      shell: bash
      # Inputs go through the environment, so that no value is ever read as shell.
      env:
        PATHS: ${{ inputs.paths }}
        SINCE: ${{ inputs.since }}
        BASELINE: ${{ inputs.baseline }}
        CLAUDE_CODE: ${{ inputs.claude-code }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        if [ -n "$SINCE" ] && ! git rev-parse --quiet --verify --end-of-options "$SINCE^{commit}" >/dev/null; then
          git fetch --quiet --no-tags --depth 1 -- origin "${SINCE#origin/}"
          SINCE=FETCH_HEAD
        fi
        args=(${SINCE:+"--since=$SINCE"} ${BASELINE:+"--baseline=$BASELINE"} ${CLAUDE_CODE:+"--claude-code=$CLAUDE_CODE"} --)
        while IFS= read -r path; do
          [ -z "$path" ] || args+=("$path")
        done <<<"$PATHS"
        if [ -n "$SARIF_FILE" ]; then
          hubspoke lint --format sarif --fail-on never "${args[@]}" >"$SARIF_FILE"
        fi
        hubspoke lint --format github ${FAIL_ON:+"--fail-on=$FAIL_ON"} "${args[@]}"

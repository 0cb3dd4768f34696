name: workers
description: Mistakes in inline workers.
input: {paths: "string[]", options: {depth: integer}}
workers:
  bare: Review the text.
  idle: {description: Does nothing.}
  both: {prompt: Review., check: [make]}
  comma: {prompt: Review the text, then judge it.}
  shell: {check: go test ./...}
  quoted: {check: ["go test ./..."]}
  modelled: {check: [make], model: opus, output: {score: number}}
  nester: {prompt: Lead., tools: [Read, Agent]}
  greedy: {prompt: Lead., tools: "*"}
  lookalike: {prompt: Lead., allowed-tools: Read}
  unskilled: {prompt: Review., skills: [subagent-constraint]}
  shadow: {prompt: Review., output: {summary: integer, verdict: [good, bad]}}
  args: {command: [lint, {expr: input.path}, {expr: input.options}, {exp: input.paths}, [a]]}
  lost: {command: [./scripts/missing.sh]}
  escaping: {command: [./scripts/../../secret]}
  ../up: {prompt: Review.}
phases:
  - id: all
    parallel: [bare, idle, args, shadow, doc-reviwer, nobody]
  - id: clean
    gate: condition
    test: all.verdict == "pass"

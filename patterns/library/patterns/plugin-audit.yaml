name: plugin-audit
description: >-
  Audit a Claude Code plugin, a marketplace or a .claude folder against the subagent constraints C1–C9, with the linter and
  then a reviewer for what a linter cannot see. The run fails if either objects, so it can guard a build.
input:
  path: {type: string, default: ".", description: "The folder to audit, within the working directory."}
  diff?: {type: string, description: "A diff, to have the reviewer judge only what it changes."}
workers:
  linter:
    description: Runs hubspoke lint.
    # After --, a path that begins with a dash is still a path.
    check: [hubspoke, lint, --, {expr: input.path}]
phases:
  - id: lint
    run: linter
  - id: review
    run: gatekeeper
  - id: clean
    gate: condition
    from: [lint, review]
    test: lint.verdict == "pass" && review.verdict == "pass"
  - id: report
    rollup: [lint, review]

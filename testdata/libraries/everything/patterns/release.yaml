name: release
description: Draft release notes, check them, and have them signed off.
input: {brief: string, files: "string[]"}
budget: {usd: 4, calls: 60, time: 30m}
workers:
  writer:
    output: {text: string}
    prompt: |
      Write or improve the notes.

      Keep them short.
  judge: {prompt: Decide what comes next., tools: []}
  lawyer: {description: Judges legal risk., prompt: Judge the legal risk.}
  counsel: {description: Gives a second legal opinion., prompt: Give a second opinion.}
  editor:
    prompt: >
      Merge the findings
      into one list.

      Drop none.
  scorer: {command: [./scripts/score.sh], output: {score: number}}
  spelling: {check: [grep, -L, teh, --, {expr: input.files}]}
phases:
  - id: polish
    retries: 1
    cycle:
      - id: draft
        run: writer
        from: [previous.draft, previous.checks]
      - id: worth_it
        gate: llm
        by: judge
        ask: Is the draft worth a review?
        choices: {review: continue, redo: repeat, ship: exit}
      - id: checks
        on_error: continue
        parallel:
          - reviewer
          - {id: score, run: scorer, timeout: 30s}
          - {id: spelt, run: spelling, retries: 0}
    stop: {all_pass: checks, repeated: {in: checks, rounds: 2}, max_rounds: 4}
    unresolved: ask
  - id: legal
    escalate: polish
    to: [lawyer]
  - id: further
    escalate: legal
    to: [counsel]
  - id: per_file
    if: len(input.files) > 1
    pattern: one-file
    each: input.files
    max_items: 5
    with: {path: item}
    on_error: continue
  - id: channel
    gate: human
    ask: Where should the notes go?
    choices: {blog: continue, mail: continue, chat: continue, wiki: continue, nowhere: abort}
  - id: merged
    synthesize: [polish, legal, per_file]
    by: editor
    from: [channel]
  - id: report
    rollup: [draft, merged]

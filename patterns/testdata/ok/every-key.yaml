name: every-key
description: Each key of the language, at least once.
input:
  doc: string
  files: string[]
  limit: integer?
  tone: [formal, plain]
budget: {usd: 2.50, calls: 400, time: 1h30m}
workers:
  writer:
    description: Writes.
    prompt: Write.
    model: sonnet
    effort: high
    maxTurns: 5
    color: blue
    tools: Read, Edit, Bash(go test *)
    disallowedTools: [Edit]
    skills: [subagent-constraints]
    output: {text: string, score: number?}
  counter: {command: [wc, -l, --, {expr: input.files}, {expr: item}], output: {lines: integer}}
  tests: {check: [go, test, -count, 1, {expr: input.limit}]}
phases:
  - {id: counts, run: counter, each: input.files, max_items: 20, retries: 0, timeout: 90s, on_error: continue}
  - id: first
    parallel: [writer, tests, {id: inner, run: writer, from: []}]
  - {id: second, escalate: first, to: [framework-strategist]}
  - {id: merged, synthesize: [first, second], by: writer, from: counts}
  - {id: judged, gate: llm, by: writer, ask: Good enough?, choices: [accept, revise]}
  - id: polish
    if: judged.choice == "revise"
    cycle:
      - {id: draft, run: writer, from: [merged, previous.draft]}
      - {id: review, run: doc-reviewer}
      - {id: again, gate: human, choices: {done: exit, redo: repeat, more: continue, drop: abort}}
    stop: {max_rounds: 3, all_pass: review, repeated: {in: review, rounds: 2}}
    unresolved: ask
  - {id: each_file, pattern: doc-review, each: input.files, with: {doc: item, audience: '"the board"'}}
  - {id: clean, gate: condition, test: each_file.verdict == "pass", choices: {fail: continue}}
  - {id: report, rollup: [merged, polish], by: writer}

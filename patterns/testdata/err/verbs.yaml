name: verbs
description: Phases with no verb, two verbs, or keys of another verb.
workers:
  writer: {prompt: Write.}
phases:
  - writer
  - id: a
  - id: b
    paralel: [writer, writer]
  - id: c
    run: writer
    gate: human
  - id: d
    run: [writer, writer]
  - id: e
    run: writer
    by: writer
    max_items: 5
  - id: f
    worker: writer
  - id: g
    parallel: writer
  - id: h
    run:
  - id: i
    run: writer
    retries: many
    timeout: 30
    on_error: ignore
    when: true
    needs: [a]
  - id: j
    escalate: b
  - id: k
    synthesize: []
  - id: l
    if: a.verdict == "pass" && d.verdict == "pass" && f.verdict == "pass" && h.verdict == "pass"
    rollup: [a, b, c, d, e, f, g, h]

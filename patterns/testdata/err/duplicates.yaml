name: duplicates
description: Things that are given twice.
workers:
  writer: {prompt: Write.}
  writer: {prompt: Write again.}
phases:
  - id: draft
    run: writer
    run: writer
  - id: draft
    run: writer
  - id: pick
    gate: human
    choices: [send, send]
  - id: report
    rollup: [draft, draft]

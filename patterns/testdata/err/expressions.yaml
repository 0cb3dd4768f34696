name: expressions
description: Each mistake is shown at its own column, however the expression is written.
input: {doc: string, files: "string[]", limit: integer?, tone: [formal, plain], max-words: integer}
workers:
  scorer: {prompt: Score., output: {score: number}}
phases:
  - {id: review, run: scorer}
  - {id: maybe, run: scorer, if: review.scor > 3 && review.verdict == "passed"}
  - id: a
    run: scorer
    if: review.verdict = "pass"
  - id: b
    run: scorer
    if: review.verdict == pass
  - id: c
    run: scorer
    if: review.findings
  - id: d
    run: scorer
    if: maybe.score > 3 || input.limit > 3
  - id: e
    run: scorer
    if: "input.tone == \"formal\" && input.tone == \"casual\""
  - id: f
    run: scorer
    if: >
      review.score > "3" &&
      any(review.findings, .severty == "high")
  - id: g
    run: scorer
    if: ${{ review.score > 3 }}
  - id: h
    run: scorer
    each: input.doc
  - id: i
    run: scorer
    if: input.doc == "日本語" && review.findings.length > 0
  - id: j
    run: scorer
    if: now() > 3 || length(input.files) > 0
  - id: k
    run: scorer
    if: input.max-words > 3
  - id: l
    run: scorer
    if: !input.doc
  - id: m
    run: scorer
    if: input.limit != null && input.doc.includes("x")
  - id: o
    run: scorer
    if: review.verdict ==
  - id: p
    run: scorer
    if: any(input.files, # == "a.go")
  - id: q
    run: scorer
    each: [review.summary, security]

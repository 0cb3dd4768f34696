name: one-file
description: Review one file.
input: {path: string}
phases:
  - {id: review, run: reviewer}
  - {id: clean, gate: condition, test: review.verdict == "pass"}

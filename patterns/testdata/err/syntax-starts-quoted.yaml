name: syntax
description: An expression that starts with a quote.
phases:
  - id: one
    run: doc-reviewer
    if: "x" in ["x"]

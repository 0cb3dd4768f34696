name: syntax
description: "A quote that is never closed.
phases:
  - id: one
    run: doc-reviewer

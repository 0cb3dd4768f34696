name: syntax
description: A bracket that is never closed.
phases:
  - id: one
    parallel: [doc-reviewer, comms-translator
  - id: two
    run: doc-reviewer

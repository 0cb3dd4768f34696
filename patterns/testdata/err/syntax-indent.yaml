name: syntax
description: A key that is indented too little.
phases:
  - id: one
    run: doc-reviewer
  - id: two
   run: doc-reviewer

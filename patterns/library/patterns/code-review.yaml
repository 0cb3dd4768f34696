name: code-review
description: >-
  Review source files for defects, with one reviewer for each file, then verify the findings against the code and give one
  review in order of importance. Needs the paths of the files. Changes no file.
input:
  files:
    type: array
    items: {type: string}
    minItems: 1
    maxItems: 100
    description: The paths of the files, within the working directory.
  diff?: {type: string, description: "A diff of those files, to review only what it changes."}
  focus?: {type: string, description: "What the code is meant to do, or what to look at hardest."}
phases:
  - id: reviews
    run: code-reviewer
    each: uniq(input.files)
    max_items: 100
    on_error: continue
  - id: review
    synthesize: reviews
    by: code-synthesizer

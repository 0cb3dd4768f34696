name: doc-review
description: >-
  Review a document, such as a proposal, a manual or a report, for its substance and for how its audience will read it.
  Gives one list of changes in order of importance. Not for source code, or for a message that is about to be sent.
input:
  doc: {type: string, description: The full text of the document.}
  audience?: {type: string, description: Who will read it.}
  focus?: {type: string, description: What the author most wants checked.}
phases:
  - id: first
    parallel: [doc-reviewer, comms-translator]
  # A specialist runs only if a reviewer's hint asks for it.
  - id: second
    escalate: first
    to: [framework-strategist, task-orchestrator]
    on_error: continue
  - id: review
    synthesize: [first, second]
    by: doc-synthesizer

- id: review
  run: doc-reviewer

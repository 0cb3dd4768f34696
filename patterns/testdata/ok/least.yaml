name: least
description: Only what is required.
phases:
  - {id: review, run: doc-reviewer}

input: {doc: string}
steps:
  - {id: review, run: doc-reviewer}

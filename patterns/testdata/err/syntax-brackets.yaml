name: syntax
description: A list type inside braces.
input: {doc: string, files: string[]}
phases:
  - {id: review, run: doc-reviewer}

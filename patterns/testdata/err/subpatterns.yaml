name: caller
description: Mistakes in the use of other patterns.
input: {text: string, notes: string?, count: integer}
phases:
  - {id: a, pattern: doc-reviw}
  - {id: b, pattern: doc-review}
  - {id: c, pattern: doc-review, with: {dok: input.text}}
  - {id: d, pattern: doc-review, with: {doc: input.count}}
  - {id: e, pattern: doc-review, with: {doc: input.notes}}
  - {id: f, pattern: doc-review, with: {doc: input.text, audience: the board}}
  - {id: g, pattern: code-review, with: {files: [1, 2]}}
  - {id: h, pattern: subpatterns}
  - {id: i, run: doc-review}
  - {id: j, gate: condition, test: a.anything == 1 && c.verdit == "pass"}

name: fanout
description: One call for each of n items, and a merge of all.
input: {n: integer}
workers:
  step: {command: [worker]}
phases:
  - {id: spread, run: step, each: 1..input.n, max_items: 100000}
  - {id: merged, synthesize: spread}

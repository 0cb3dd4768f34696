name: waves
description: Two fan-outs, one after the other.
input: {first: 'string[]', second: {type: array, items: {type: string}, default: []}, doc: string?}
workers:
  step: {command: [sh, ./scripts/step.sh, {expr: item}]}
phases:
  - {id: first, run: step, each: input.first, retries: 0}
  - {id: second, run: step, each: input.second, retries: 0}

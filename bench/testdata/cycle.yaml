name: cycle
description: One call in each of n rounds.
input: {n: integer}
workers:
  step: {command: [worker]}
phases:
  - id: loop
    cycle:
      - {id: work, run: step}
      - {id: enough, gate: condition, test: round >= input.n, choices: {pass: exit, fail: continue}}
    stop: {max_rounds: 100000}

name: gates
description: Mistakes in gates.
workers:
  judge: {prompt: Judge.}
  tests: {check: [make, test]}
phases:
  - {id: review, run: judge}
  - {id: a, gate: humn}
  - {id: b, gate: llm}
  - {id: c, gate: condition}
  - {id: d, gate: human, by: judge, test: "true"}
  - {id: e, gate: llm, by: tests, choices: [go, stop]}
  - {id: f, gate: human, choices: {send: contine, again: repeat}}
  - {id: g, gate: condition, test: "true", choices: {failed: continue}}
  - {id: h, gate: human, choices: send}
  - {id: i, gate: llm, by: judge, choices: [accept, revise]}
  - {id: j, run: judge, if: i.choice == "revize"}
  - {id: k, run: judge, if: i.verdict == "pass"}
  - {id: l, run: judge, if: b.choice == "go" && h.choice == "send"}
  - {id: m, gate: review.verdict == "pass"}

name: every-verb
description: One phase of each kind.
workers:
  hand: {command: [turn]}
  other: {command: [turn]}
  expert: {command: [turn]}
  lead: {command: [turn]}
phases:
  - {id: spread, run: hand, each: '["a", "b", "c"]'}
  - {id: second, escalate: spread, to: [expert]}
  - {id: merged, synthesize: [spread, second], by: other}
  - id: polish
    cycle:
      - {id: draft, run: hand}
      - {id: review, parallel: [hand, other]}
    stop: {all_pass: review, max_rounds: 3}
  - {id: judged, gate: llm, by: other, choices: [go, stop]}
  - {id: parts, pattern: part, each: '["x", "y"]', with: {topic: item}}
  - {id: ok, gate: human}
  - {id: team, swarm: lead, roles: [hand]}
  - {id: sound, gate: condition, test: team.verdict == "pass"}
  - {id: report, rollup: [merged, polish, parts, team]}

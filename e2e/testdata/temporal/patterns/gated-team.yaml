name: gated-team
description: A fan-out, a person's choice, and a swarm of programs.
workers:
  step: {command: [sh, ./scripts/step.sh, {expr: item}]}
  lead: {command: [sh, ./scripts/lead.sh]}
  agent: {command: [sh, ./scripts/agent.sh]}
phases:
  - {id: first, run: step, each: '["x", "y"]'}
  - {id: approve, gate: human, ask: 'Go on?', choices: {go: continue, stop: abort}}
  - {id: team, swarm: lead, roles: [agent], limits: {checkpoint: 2s}}

name: staged-plan
description: Plan a piece of work three times over, each planner doubting the one before.
input: {goal: string}
workers:
  planner:
    prompt: Write a plan for the goal. If you are handed an earlier plan, test its assumptions first and keep only what holds.
    output: {plan: string}
phases:
  - {id: first, run: planner}
  - {id: second, run: planner}
  - {id: third, run: planner, from: [first, second]}

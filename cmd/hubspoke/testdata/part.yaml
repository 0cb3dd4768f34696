name: part
description: A sub-pattern.
input: {topic: string}
workers:
  hand: {command: [turn]}
phases:
  - {id: work, run: hand}

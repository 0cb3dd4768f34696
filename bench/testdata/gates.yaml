name: gates
description: Human gates that are open for n items at once.
input: {n: integer}
phases:
  - {id: spread, pattern: two-gates, each: 1..input.n, max_items: 100000}

name: two-gates
description: Ask twice.
phases:
  - {id: first, gate: human}
  - {id: second, gate: human}

name: pong
description: A worker's mistake is shown once, however many patterns use it.
phases:
  - {id: back, pattern: ping}
  - {id: again, run: lead}

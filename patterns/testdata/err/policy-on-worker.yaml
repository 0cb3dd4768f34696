name: slow
description: A failure policy in the wrong place.
workers:
  tests: {check: [go, test], timeout: 30m, retries: 0}
phases:
  - {id: test, run: tests}

name: ids
description: A bad id is reported where it is given, and not again where it is used.
workers:
  writer: {prompt: Write.}
phases:
  - run: writer
  - id: first-draft
    run: writer
  - id: Review
    run: writer
    from: [first-draft]
  - id: 2nd
    run: writer
  - id: 下書き
    run: writer
  - id: input
    run: writer
  - id: item
    run: writer
  - id: report
    rollup: [Review, 2nd, 下書き, item]

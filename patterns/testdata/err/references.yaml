name: references
description: Names that cannot be seen from where they are used.
workers:
  writer: {prompt: Write.}
phases:
  - id: draft
    run: writer
    from: [review]
  - id: review
    run: writer
    from: [drat, writer, input, previous.draft, review]
  - id: wave
    parallel:
      - {id: left, run: writer}
      - {id: right, run: writer, from: [left]}
  - id: loop
    cycle:
      - {id: redo, run: writer, from: [judge, previous.draft, previous.judg]}
      - {id: judge, run: writer, if: loop.rounds > 1}
    stop: {max_rounds: 2}
  - id: last
    run: writer
    if: input.doc != "" && item == 1 && round > 1 && previous.redo != nil

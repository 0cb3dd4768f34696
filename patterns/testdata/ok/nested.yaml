name: nested
description: Everything nests, and inner ids stay visible.
workers:
  writer: {prompt: Write., output: {text: string, score: number}}
phases:
  - id: outer
    cycle:
      - id: both
        parallel:
          - id: inner
            cycle:
              - {id: draft, run: writer, if: round == 1 || (previous.draft?.score ?? 0) < 5, from: [previous.draft, previous.wrap]}
              - {id: good, gate: condition, test: (draft?.score ?? 0) >= 5, choices: {pass: exit, fail: repeat}}
            stop: {max_rounds: 2, unresolved: continue}
          - id: wave
            parallel: [writer, {id: sub, pattern: least}]
      - {id: wrap, synthesize: both}
    stop: {max_rounds: 2, all_pass: wrap}
  - id: after
    run: writer
    if: outer.stopped_by == "all_pass" && inner.rounds > 1 && draft?.text != nil && sub.verdict == "pass"
    from: [draft, wave]

cases:
  - name: a plain meeting needs no specialist
    input: {notes: We agreed to ship on Friday. QA writes the release notes.}
    expect:
      calls: [minute-taker, task-orchestrator, meeting-synthesizer]
      output: {verdict: pass}

  - name: a weighty and delicate decision calls in both specialists
    input: {notes: 大阪拠点を三月で閉鎖することに決めた。, audience: 全社員}
    answers:
      workers:
        minute-taker:
          verdict: pass
          decisions: [大阪拠点を三月で閉鎖する。]
          open_questions: []
          hints: [{needs_followup: [framework-strategist, comms-translator], reason: 撤回しにくく、伝え方にも配慮が要る。}]
    expect:
      calls: [minute-taker, task-orchestrator, framework-strategist, comms-translator, meeting-synthesizer]

  - name: a lost specialist leaves a partial follow-up
    input: {notes: We agreed to end the free plan.}
    answers:
      workers:
        task-orchestrator:
          verdict: pass
          tasks: [{action: Tell the users of the free plan.}]
          hints: [{needs_followup: [comms-translator], reason: The news is unwelcome.}]
        comms-translator: {error: overloaded}
    expect:
      status: partial
      calls: [minute-taker, task-orchestrator, comms-translator, meeting-synthesizer]
      phases: {second: {status: partial}}

cases:
  - name: a recommendation that holds is analysed once
    input: {question: Should we build our own search or buy one?}
    answers:
      workers:
        decision-synthesizer: {verdict: pass, memo: Buy one.}
    expect:
      calls: [framework-strategist, challenger, task-orchestrator, decision-synthesizer]
      phases: {second_analysis: {status: skipped}}
      output: {memo: Buy one.}

  - name: a grave objection sends the analysis back
    input: {question: Should we build our own search or buy one?, context: Our data may not leave the country.}
    answers:
      workers:
        challenger:
          verdict: fail
          findings: [{pattern_class: overlooked-constraint, severity: high, message: The vendor hosts abroad.}]
    expect:
      calls: [framework-strategist, challenger, framework-strategist, task-orchestrator, decision-synthesizer]
      phases: {second_analysis: {status: done}}

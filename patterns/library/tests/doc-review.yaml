cases:
  - name: without hints there is no second wave
    input: {doc: We propose to move the wiki in March.}
    expect:
      calls: [doc-reviewer, comms-translator, doc-synthesizer]
      output: {verdict: pass}

  - name: a hint calls in the strategist, and a failing review is still a finished run
    input: {doc: We will keep patient records on laptops., audience: the board}
    answers:
      workers:
        doc-reviewer:
          verdict: pass
          hints: [{needs_followup: [framework-strategist], reason: Health data is regulated.}]
        doc-synthesizer:
          verdict: fail
          findings: [{pattern_class: unaddressed-risk, severity: high, message: Say how the records are protected.}]
    expect:
      calls: [doc-reviewer, comms-translator, framework-strategist, doc-synthesizer]
      output: {verdict: fail}

  - name: each specialist runs once, however many ask for it
    input: {doc: Somebody should replace the billing system soon.}
    answers:
      workers:
        doc-reviewer:
          verdict: fail
          hints: [{needs_followup: [task-orchestrator, framework-strategist], reason: A large commitment has no owner.}]
        comms-translator:
          verdict: pass
          hints: [{needs_followup: [task-orchestrator], reason: Nobody is named to act.}]
    expect:
      calls: [doc-reviewer, comms-translator, framework-strategist, task-orchestrator, doc-synthesizer]

  - name: a lost specialist leaves a partial review
    input: {doc: We will keep patient records on laptops.}
    answers:
      workers:
        doc-reviewer:
          verdict: pass
          hints: [{needs_followup: [framework-strategist], reason: Health data is regulated.}]
        framework-strategist: {error: overloaded}
    expect:
      status: partial
      calls: [doc-reviewer, comms-translator, framework-strategist, doc-synthesizer]
      phases: {second: {status: partial}}

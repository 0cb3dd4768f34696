cases:
  - name: approved at once
    input: {message: The invoice is attached.}
    answers:
      gates: {sign_off: approve}
    expect:
      calls: [doc-reviewer, comms-translator, disclosure-checker, send-synthesizer]
      phases: {approval: {rounds: 1, stopped_by: exit}}

  - name: a revision repeats only the proposal
    input: {message: Pay up., recipient: a customer of ten years}
    answers:
      gates: {sign_off: [revise, approve]}
    expect:
      calls: [doc-reviewer, comms-translator, disclosure-checker, send-synthesizer, send-synthesizer]
      phases: {approval: {rounds: 2, stopped_by: exit}}

  - name: rejected
    input: {message: Here is our whole customer list.}
    answers:
      gates: {sign_off: reject}
    expect:
      status: failed
      phases: {sign_off: {choice: reject}}

  - name: a text that is never approved fails the run
    input: {message: Pay up.}
    answers:
      gates: {sign_off: revise}
    expect:
      status: failed
      phases: {approval: {rounds: 4, stopped_by: max_rounds}}

  - name: nothing is offered for approval if a check is lost
    input: {message: The invoice is attached.}
    answers:
      workers:
        disclosure-checker: {error: overloaded}
    expect:
      status: failed
      calls: [doc-reviewer, comms-translator, disclosure-checker]

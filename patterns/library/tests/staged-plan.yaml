cases:
  - name: the third planner has the last word, even after the second finds a false premise
    input: {goal: Let our workers start each other directly.}
    answers:
      workers:
        doubter:
          verdict: fail
          plan: Pass requests through a shared file.
          findings: [{pattern_class: platform-limit, severity: high, message: A worker cannot start another.}]
        arbiter: {verdict: pass, plan: Keep all state in the hub.}
    expect:
      calls: [planner, doubter, arbiter]
      output: {verdict: pass, plan: Keep all state in the hub.}

name: competitor-analysis
description: >-
  Research competitors or a market on the web, with a team that adds specialists as it learns and that you can steer while it works.
  Gives a comparison with sources. It takes many calls, so it is not for a question that one search would answer.
input:
  brief: {type: string, description: 'The companies or the market, and the decision that the analysis should serve.'}
phases:
  - id: team
    swarm: analysis-lead
    roles: [market-researcher, pricing-analyst, patent-analyst]
    limits: {agents: 8, iterations: 6, calls: 80}
    accept:
      min_bytes: 400
      headings: [Findings, Sources]

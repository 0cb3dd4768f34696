%YAML 1.1
---
# Comments, markers, anchors and merge keys.
name: anchors
description: &words Shared text.
workers:
  style: &reviewer
    prompt: *words
    tools: []
    model: haiku
  facts:
    <<: *reviewer
    prompt: Check the facts.
phases:
  - &patient {id: one, run: style, retries: 5}
  - {<<: *patient, id: two, run: facts}
...

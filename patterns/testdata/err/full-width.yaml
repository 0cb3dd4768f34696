name: 推敲
description: 全角の文字が混じっている。
phases:
  - id: rounds
    cycle:
      - {id: review, parallel: [doc-reviewer、comms-translator]}
    stop: {max_rounds: ３}
    timeout: １０m
　　retries: 1

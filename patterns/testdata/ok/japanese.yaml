name: 文書レビュー
description: 文書を二つの観点から確認する。
input: {文書: string, 敬体: [はい, いいえ]}
workers:
  校正者: {prompt: 誤字を探してください。, output: {点数: integer}}
phases:
  - {id: review, run: 校正者, if: input.敬体 == "はい"}
  - {id: confirm, gate: human, ask: 送信しますか？, choices: {送信: continue, 中止: abort}}

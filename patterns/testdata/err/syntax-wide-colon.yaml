name: 校正
description：全角のコロン。
phases:
  - {id: one, run: doc-reviewer}

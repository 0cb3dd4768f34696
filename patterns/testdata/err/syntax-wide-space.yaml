name:　校正
description: 全角の空白。
phases: [{id: one, run: doc-reviewer}]

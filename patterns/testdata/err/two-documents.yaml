name: one
description: The first.
phases: [{id: one, run: doc-reviewer}]
---
name: two

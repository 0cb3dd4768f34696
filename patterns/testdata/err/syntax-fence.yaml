```yaml
name: syntax
description: Copied with its Markdown fence.
phases: [{id: one, run: doc-reviewer}]
```

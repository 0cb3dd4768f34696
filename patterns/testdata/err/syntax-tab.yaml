name: syntax
description: A tab.
phases:
  - id: one
	run: doc-reviewer

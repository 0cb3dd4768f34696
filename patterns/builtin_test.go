package patterns_test

import (
	"testing"

	"hubspoke/constraints"
	"hubspoke/internal/golden"
)

func TestConstraintsSkillIsTheReference(t *testing.T) {
	const header = `---
name: subagent-constraints
description: The constraints C1–C9 on Claude Code subagents, skills and hooks, with the versions on which each holds. Read it before designing or reviewing a multi-agent plugin.
---

`
	golden.Check(t, "library/skills/subagent-constraints/SKILL.md", header+constraints.Reference())
}

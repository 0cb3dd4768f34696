package claude

import (
	"slices"
	"strings"
	"sync"
)

// The names and aliases that Claude Code 2.1.150, 2.1.217 or 2.1.358 brings along.
const (
	// coreCommands and otherCommands work Claude Code itself. Users can hardly do without the first.
	coreCommands = `
		agents clear compact config context cost doctor exit help hooks login logout mcp memory model permissions plugin resume
		rewind status usage`
	otherCommands = `
		add-dir advisor allowed-tools android app artifacts auto-mode-setup autocompact autofix-pr background bashes bg branch
		break-reminder breaks brief btw bug cd checkpoint chrome color continue copy daemon design design-consent design-login
		design-revoke desktop diff downtime effort export extra-usage fast feedback focus fork goal heapdump ide import init
		insights install install-github-app install-slack-app ios keybindings list-agents loops marketplace memory-pause mobile
		name new output-style passes pause-memory plan plugins powerup privacy-settings radio rc recap release-notes
		reload-plugins reload-skills remote remote-control remote-env rename reset restart scroll-speed session settings
		setup-bedrock setup-vertex share skill-doctor skills stats statusline stickers stop subtask tasks team-onboarding teleport
		terminal-setup theme toggle-memory tp tui ultraplan ultrareview undo update upgrade usage-credits version voice web-setup
		wellbeing workflows`
	// clientSkills are prompts, which a project may well mean to replace with its own.
	clientSkills = `
		batch claude-api code-review dataviz debug deep-research fewer-permission-prompts loop plugin-authoring review run
		run-skill-generator security-review simplify update-config verify workflow-authoring`
)

var commandNames = sync.OnceValue(func() []string { return strings.Fields(coreCommands + otherCommands) })

// IsClientCommand reports whether a slash command of this name works Claude Code itself.
func IsClientCommand(name string) bool { return slices.Contains(commandNames(), name) }

// IsCoreCommand reports whether it is one of those that nobody means to replace.
func IsCoreCommand(name string) bool { return slices.Contains(strings.Fields(coreCommands), name) }

// IsClientSkill reports whether Claude Code brings along a prompt of this name.
func IsClientSkill(name string) bool { return slices.Contains(strings.Fields(clientSkills), name) }

package constraints

import (
	"cmp"
	"strings"

	"hubspoke/constraints/prose"
	"hubspoke/internal/claude"
	"hubspoke/internal/text/diag"
	"hubspoke/internal/text/yamltree"
)

const optionStart = "${user_config."

// checkOptions reports each of a plugin's options that may not reach the text that uses it, once for the whole root.
func checkOptions(p *pass, b *body, reported map[string]*Finding) {
	if b.Root.Manifest == nil || b.Root.Manifest.Value == nil {
		return
	}
	for _, span := range optionUses(b.Body) {
		key := b.Body[span.Start+len(optionStart) : span.End-1]
		before, after := b.around(span)
		option := declaredOption(b.Root, key)
		// A text may show how to configure a server or a hook, or tell where a secret goes.
		isSample := b.isIllustration(span) || b.teachesPlugins() && option == nil
		if fence, fenced := b.fenceAt(span.Start); fenced {
			isSample = isSample || !isShell(fence) && fence.Language != "" || strings.Contains(before, `":`)
		} else if option == nil || claude.IsTrue(option.Get("sensitive")) {
			isSample = isSample || prose.ContainsAny(strings.ToLower(before+after), "mcp", "hook", "never", "not ")
		}
		var cause, fix string
		severity := diag.Warning
		switch {
		case isSample && !b.isInline(span.Start):
			continue
		case option == nil:
			cause, fix = "is not filled in: the manifest's userConfig has no "+key, "declare the option, or correct its name"
		case claude.IsTrue(option.Get("sensitive")):
			cause, fix = "is sensitive, so the model gets a notice in its place", "use the secret in a hook or an MCP server"
		case option.Get("default") == nil && !claude.IsTrue(option.Get("required")) && !b.expectsUnset(span):
			cause, fix = "stays as it is until the user sets the option", "give the option a default, or say what to do if it is not set"
			// The client asks for each option when the plugin is enabled, so it is likely to be set unless users are told not to bother.
			label := strings.ToLower(claude.Text(option.Get("title")) + " " + claude.Text(option.Get("description")))
			if !prose.ContainsAny(label, "default", "optional", "blank", "empty", "unset", "not set", "override", "省略", "任意") {
				severity = diag.Note
			}
		default:
			continue
		}
		if earlier := reported[key]; earlier != nil {
			earlier.see(b.at(span), "also here")
			continue
		}
		reported[key] = p.report(neverFilled, b.at(span), "%s %s", b.text(span), cause).
			fix(fix).as(severity).on(p.Holds(UnsetOptionKept)).about(b.text(span))
	}
}

// optionUses returns each ${user_config.KEY} in a text.
func optionUses(text string) (uses []claude.Span) {
	const longestKey = 80
	for at := range occurrences(text, optionStart) {
		start := at + len(optionStart)
		key, _, closed := strings.Cut(text[start:min(start+longestKey, len(text))], "}")
		if closed && key != "" && !strings.ContainsAny(key, " \n<*.…{") {
			uses = append(uses, claude.Span{Start: at, End: start + len(key) + 1})
		}
	}
	return uses
}

func declaredOption(root *claude.Root, key string) *yamltree.Node {
	option := cmp.Or(root.Manifest.Get("userConfig").Get(key), root.Entry.Get("userConfig").Get(key))
	for _, channel := range root.Declared("channels") {
		option = cmp.Or(option, channel.Get("userConfig").Get(key))
	}
	return option
}

// expectsUnset reports whether the text may say what to do about an option without a value.
func (b *body) expectsUnset(use claude.Span) bool {
	const reach = 400
	near := strings.ToLower(b.Body[max(use.Start-reach, 0):use.Start] + b.Body[use.End:min(use.End+reach, len(b.Body))])
	return prose.ContainsAny(near, "empty", "blank", "default", "otherwise", "fall back", "fallback", "missing", "if set", "is set", "空") ||
		prose.ContainsAny(strings.ToLower(b.Body),
			"literal", "placeholder", "unexpanded", "substitut", "unset", "not set", "not configured", "unconfigured", "未設定")
}

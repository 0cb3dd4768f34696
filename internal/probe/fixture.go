package probe

import (
	"encoding/json"
	"fmt"
	"strings"
)

const (
	byteOrderMark = "\uFEFF"
	manifestPath  = ".claude-plugin/plugin.json"
	hooksPath     = "hooks/hooks.json"
)

// definition returns the file of an agent or skill: a name, a description, and any further lines of the header.
func definition(name string, fields ...string) string {
	return withHeader(name, append([]string{"name: " + name, "description: " + descriptionOf(name)}, fields...)...)
}

// withHeader returns a file whose header has exactly the given lines.
func withHeader(name string, lines ...string) string {
	return "---\n" + strings.Join(lines, "\n") + "\n---\n" + bodyOf(name) + "\n"
}

// bodyOf and descriptionOf take a name with or without its plugin's prefix.
func bodyOf(name string) string        { return "The body of " + bare(name) + "." }
func descriptionOf(name string) string { return "Describes " + bare(name) + "." }

func bare(name string) string { return name[strings.LastIndex(name, ":")+1:] }

func quote(text string) string {
	quoted, _ := json.Marshal(text) // Every string has a JSON form.
	return string(quoted)
}

// plugin is a plugin that the session loads.
type plugin struct {
	session   *session
	name, dir string
}

// plugin adds a plugin. members, if any, is JSON to put in its manifest after the name.
func (s *session) plugin(members string) *plugin {
	p := &plugin{session: s, name: s.unique("plugin")}
	p.dir = "~/plugins/" + p.name
	s.pluginDirs = append(s.pluginDirs, p.dir)
	if members != "" {
		members = ", " + members
	}
	p.put(manifestPath, fmt.Sprintf(`{"name": %q%s}`, p.name, members))
	return p
}

func (p *plugin) path(inside string) string { return p.dir + "/" + inside }

func (p *plugin) put(inside, text string) { p.session.files[p.path(inside)] = text }

// edit rewrites a file that the plugin has.
func (p *plugin) edit(inside string, rewrite func(string) string) {
	p.put(inside, rewrite(p.session.files[p.path(inside)]))
}

// agentFile adds an agent whose text is made from its name, and returns the name to dispatch it by.
func (p *plugin) agentFile(text func(name string) string) string {
	name := p.session.unique("agent")
	p.put("agents/"+name+".md", text(name))
	return p.name + ":" + name
}

// agent adds a well-formed agent with further header lines, and returns the name to dispatch it by.
func (p *plugin) agent(fields ...string) string {
	return p.agentFile(func(name string) string { return definition(name, fields...) })
}

// skill adds a well-formed skill with further header lines, and returns the name to call it by.
func (p *plugin) skill(fields ...string) string {
	name := p.session.unique("skill")
	p.put("skills/"+name+"/SKILL.md", definition(name, fields...))
	return p.name + ":" + name
}

// loads observes whether the plugin loads, by a skill that it is given for the purpose.
func (p *plugin) loads() observation { return p.session.main.invoke(p.skill()).isFound() }

// subagent adds an agent to the session's plugin and has the main thread dispatch it.
func (s *session) subagent(fields ...string) *call { return s.main.dispatch(s.kit.agent(fields...)) }

// projectAgent adds a file to the project's agents and has the main thread dispatch it by name.
func (s *session) projectAgent(name, text string) *call {
	s.files[".claude/agents/"+s.unique("file")+".md"] = text
	return s.main.dispatch(name)
}

// handler returns the JSON of a hook handler, and an observation of whether it ran.
func (s *session) handler() (string, observation) {
	mark := s.unique("fired")
	return commandHandler("echo > " + mark), s.has(mark)
}

func commandHandler(command string) string {
	return fmt.Sprintf(`{"type": "command", "command": %s}`, quote(command))
}

// onEvent returns the JSON member that gives an event one handler.
func onEvent(event, handler string) string {
	return fmt.Sprintf(`%q: [{"hooks": [%s]}]`, event, handler)
}

func hooksFile(members ...string) string { return `{"hooks": {` + strings.Join(members, ", ") + `}}` }

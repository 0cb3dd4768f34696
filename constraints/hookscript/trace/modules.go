package trace

import (
	"strings"

	"hubspoke/constraints/hookscript/ast"
	"hubspoke/internal/text/diag"
)

// imported returns a module, or in Python a member of one. Only the author's own are followed.
func (m *machine) imported(name string, at Line) *value {
	script, isOwn := m.files.Imported(m.source, name)
	if script.Code != nil {
		return m.module(script)
	}
	if last := strings.LastIndexByte(name, '.'); last > 0 && m.python() {
		if script, _ = m.files.Imported(m.source, name[:last]); script.Code != nil {
			return m.member(m.module(script), textOf(name[last+1:]), at)
		}
	}
	m.Partial = m.Partial || isOwn
	return outside(strings.TrimPrefix(name, "node:"))
}

// module follows a module the first time that a program loads it, and returns what it exports.
func (m *machine) module(script Script) *value {
	if m.modules == nil {
		m.modules = map[*diag.Source]*value{}
	}
	if exported := m.modules[script.Source]; exported != nil {
		return exported
	}
	m.modules[script.Source], m.Modules = unknown, append(m.Modules, script.Source)
	top, holder, exports := m.newScope(nil), m.newObject(Line{}), m.newObject(Line{})
	exports.isModule = true
	defined := len(m.functions)
	m.call(&function{source: script.Source, file: script.Code}, func() *value {
		m.scope = top
		m.set(top.declare("__name__"), textOf("a module"))
		if script.Code.Language == ast.JavaScript {
			m.set(holder.cell("exports"), exports.value())
			m.set(top.declare("module"), holder.value())
			m.set(top.declare("exports"), exports.value())
		}
		m.inScript(script.Source, func() { m.statements(script.Code.Body.Parts) })
		return nothing
	})
	exported := holder.get("exports")
	if exported == nil || exported.object == exports && len(exports.keys) == 0 {
		m.copyMembers(exports, top.value())
		exported = exports.value()
	}
	for _, f := range m.functions[defined:] {
		f.isExported = true
	}
	m.modules[script.Source] = exported
	return exported
}

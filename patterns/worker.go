package patterns

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"hubspoke/internal/diag"
	"hubspoke/internal/jsonvalue"
	"hubspoke/internal/yamltree"
	"hubspoke/patterns/schema"
)

// WorkerKind is how a worker does its job.
type WorkerKind string

// The kinds of worker.
const (
	PromptWorker  WorkerKind = "prompt"
	CommandWorker WorkerKind = "command"
	CheckWorker   WorkerKind = "check"
)

// ScriptsPrefix starts an argument that names a file in the library's scripts folder.
const ScriptsPrefix = "./scripts/"

// Worker is a stateless function from what the hub hands it to a result.
type Worker struct {
	Name        string     `json:"name"`
	Kind        WorkerKind `json:"kind"`
	Description string     `json:"description,omitempty"`
	// Result is the schema of the whole result: the standard fields and the worker's `output`.
	Result *schema.Schema `json:"result"`

	Prompt   string   `json:"prompt,omitempty"`
	Model    string   `json:"model,omitempty"`
	Effort   string   `json:"effort,omitempty"`
	MaxTurns int      `json:"max_turns,omitempty"`
	Tools    []string `json:"tools,omitempty"`
	Skills   []Skill  `json:"skills,omitempty"`

	Argv []Argument `json:"argv,omitempty"`

	// Agent is the worker's name in a plugin: its own, or PATTERN-NAME if it is inline.
	Agent string `json:"-"`
	// BuiltIn marks a worker that comes from the built-in library.
	BuiltIn bool `json:"-"`
	// Definition is the inline map or the file's header, which may be nil.
	Definition   *yamltree.Node `json:"-"`
	At, PromptAt diag.Position  `json:"-"`
}

// Skill is knowledge that a worker preloads.
type Skill struct {
	Name string `json:"name"`
	Text string `json:"text,omitempty"`
	// Foreign marks a skill of another plugin, whose text only Claude Code can find.
	Foreign bool `json:"foreign,omitempty"`
}

// Argument is one element of a program's argv: literal text, or an expression.
type Argument struct {
	Text string `json:"text,omitempty"`
	Expr string `json:"expr,omitempty"`
	// Digest identifies the content of the script that Text names, so that a fork sees when it has changed.
	Digest string `json:"digest,omitempty"`
	node   *yamltree.Node
}

// Script returns the path below the library's folder of the script that the argument names.
func (a Argument) Script() (path string, isScript bool) {
	return strings.TrimPrefix(a.Text, "./"), strings.HasPrefix(a.Text, ScriptsPrefix)
}

// The verdicts of a result.
const (
	Pass        = "pass"
	FailVerdict = "fail"
)

// StandardFields are those that every result has.
var StandardFields = []string{"verdict", "summary", "findings", "hints"}

func standardResult() jsonvalue.Object {
	type object = jsonvalue.Object
	text := func(description string) object {
		return object{"type": "string", "default": "", "description": description}
	}
	list := func(description string, item object) object {
		return object{"type": "array", "default": []any{}, "description": description, "items": item}
	}
	return object{
		"verdict": object{"type": "string", "enum": []any{Pass, FailVerdict}, "description": "fail if something must be mended or the job could not be done, otherwise pass"},
		"summary": text("your conclusion, in a few sentences"),
		"findings": list("one entry for each problem", object{"type": "object", "properties": object{
			"pattern_class": text("a short kebab-case name for the kind of problem"),
			"message":       text("what is wrong, and how to mend it"),
			"severity":      text("high, medium or low"),
			"location":      text("where it is, such as file:line or a heading"),
		}}),
		"hints": list("Escalation Hints: matters outside your focus that another worker should look at", object{"type": "object", "properties": object{
			"needs_followup": list("the names of those workers", object{"type": "string"}),
			"reason":         text("why, in one line"),
		}}),
	}
}

// plainResult is shared by the workers that have no `output`, so that it is compiled once.
var plainResult = sync.OnceValue(func() *schema.Schema { return ResultSchema(nil) })

// ResultSchema returns the schema of a result with the given `output`, which may be nil. Fields beyond it are
// let through: an existing agent may add its own.
func ResultSchema(output *schema.Schema) *schema.Schema {
	document, properties, required := jsonvalue.Object{"type": "object"}, standardResult(), []string{"verdict"}
	if output != nil {
		document = maps.Clone(output.Keywords)
		delete(document, "additionalProperties")
		maps.Copy(properties, jsonvalue.Field[jsonvalue.Object](document, "properties"))
		required = append(required, slices.DeleteFunc(jsonvalue.Items[string](document, "required"), func(name string) bool { return name == "verdict" })...)
	}
	document["properties"], document["required"] = properties, jsonvalue.List(required)
	return schema.New(document)
}

// JudgeSchema returns the schema of a worker's result as the judge of a gate: it owes a choice, and no verdict.
func JudgeSchema(judge *Worker, decision *Decision) *schema.Schema {
	document := maps.Clone(judge.Result.Keywords)
	properties := maps.Clone(jsonvalue.Field[jsonvalue.Object](document, "properties"))
	properties["choice"] = jsonvalue.Object{"type": "string", "enum": jsonvalue.List(decision.Names()), "description": "your answer to the question"}
	properties["comment"] = jsonvalue.Object{"type": "string", "description": "your reason, which the next phase sees"}
	required := slices.DeleteFunc(jsonvalue.Items[string](document, "required"), func(name string) bool { return name == "verdict" || name == "choice" })
	document["properties"], document["required"] = properties, jsonvalue.List(append([]string{"choice"}, required...))
	return schema.New(document)
}

package trace

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// logging is how Python's module of that name is set up.
type logging struct {
	stream *stream
	// verbose reports that it shows what is logged as info.
	verbose bool
}

// library follows a call of a function that the script does not define.
func (m *machine) library(name string, call invocation) *value {
	for _, group := range []func(string, invocation) *value{m.reading, m.writing, m.running, m.converting, m.opening} {
		if result := group(name, call); result != nil {
			return result
		}
	}
	if isError(name) {
		return m.newError(lastName(name), call.first(), call.at)
	}
	if strings.HasPrefix(name, "re.") || strings.HasPrefix(name, "fnmatch.") {
		return m.plainMethod(unknown, lastName(name), call)
	}
	// Such code may call what it was given earlier, or print.
	if strings.Contains(name, "subprocess") || strings.Contains(name, "child_process") || strings.HasPrefix(name, "os.system") ||
		strings.HasPrefix(name, "os.exec") {
		m.MayAnswer, m.complained = true, m.complained || m.python() && call.keyword("capture_output") == nil
	}
	if name == "globals" || name == "eval" || name == "exec" || name == "locals" {
		m.Partial = true
	}
	return m.unknownCall(call)
}

func (m *machine) reading(name string, call invocation) *value {
	first := call.first()
	isInput := first.isStdin() || first.kind == numberKind && first.text == "0" || first.kind == textKind && first.text == "/dev/stdin" ||
		first.text == "process.stdin.fd"
	switch name {
	case "sys.stdin.read", "sys.stdin.buffer.read", "sys.stdin.readlines", "Bun.stdin.text":
		return m.readInput(call.at, len(call.values) == 0)
	case "sys.stdin.readline", "input", "process.stdin.read":
		return m.readInput(call.at, false)
	case "sys.stdin.isatty":
		return truthOf(false)
	case "Bun.stdin.json":
		return m.parsed(m.readInput(call.at, true), call.at)
	case "json.load", "stream/consumers.json":
		if isInput {
			return m.decoded(m.readInput(call.at, true), call)
		}
		return unknown
	case "json.loads", "JSON.parse":
		return m.decoded(first, call)
	case "fs.readFileSync", "stream/consumers.text", "stream/consumers.buffer":
		if isInput {
			return m.readInput(call.at, true)
		}
	case "open", "io.TextIOWrapper":
		if isInput {
			return outside("sys.stdin")
		}
	case "readline.createInterface":
		if m.member(first, textOf("input"), call.at).isStdin() {
			return outside("process.stdin")
		}
	case "process.stdin.setEncoding", "process.stdin.resume":
		return outside("process.stdin")
	case "process.stdin.on", "process.stdin.once":
		m.listen(first.text, at(call.values, 1), call.at)
		return outside("process.stdin")
	case "os.getenv", "os.environ.get", "Deno.env.get":
		if first.fixed() {
			return orElse(m.environment(first.text, call.at), cmp.Or(call.keyword("default"), at(call.values, 1)))
		}
		return unknown
	case "os.environ.setdefault":
		m.export(first.text, call.at)
	}
	return nil
}

// decoded is parsed for a call that may be given code to make the objects, which can then have any keys.
func (m *machine) decoded(text *value, call invocation) *value {
	result := m.parsed(text, call.at)
	maker := cmp.Or(call.keyword("object_hook"), call.keyword("object_pairs_hook"), call.keyword("cls"), at(call.values, 1))
	if maker.kind == nothingKind {
		return result
	}
	m.unknownCall(invocation{values: []*value{result, maker}, at: call.at})
	return unknown
}

// atExit follows a function that runs as the program ends, and so has the last word on its status.
func (m *machine) atExit(listener *value, at Line) {
	exitCode, exits := m.exitCode, len(m.exits.results)
	m.listen("exit", listener, at)
	m.Remapped = m.Remapped || m.exitCode != exitCode || len(m.exits.results) > exits
}

// listen follows a function that waits for an event of a stream, or of the process.
func (m *machine) listen(event string, listener *value, at Line) {
	if !listener.may(functionKind) {
		return
	}
	// It runs later, when no try around this place is there to catch anything.
	tries := m.tries
	m.tries = nil
	m.maybe(func() {
		call := invocation{open: true, at: at}
		switch event {
		case "data", "line":
			call.values = []*value{m.readInput(at, false)}
		case "end", "close", "readable", "exit":
		default:
			m.failure = true
		}
		m.invoke(listener, call)
	})
	m.tries, m.latelyText, m.latelyAnswer = tries, nil, nil
}

func (m *machine) streamOf(v *value) *stream {
	switch strings.TrimSuffix(v.text, ".buffer") {
	case "sys.stdout", "process.stdout", "1":
		return m.out
	case "sys.stderr", "process.stderr", "2":
		return m.err
	}
	// It may be either.
	if v.kind == choiceKind && v.may(outsideKind) {
		m.MayAnswer, m.answered, m.complained = true, true, true
	}
	return nowhere
}

func (m *machine) writing(name string, call invocation) *value {
	line := func() *value {
		if call.first().kind == textKind && strings.Contains(call.first().text, "%") && len(call.values) > 1 && name != "print" {
			return formatted(call.first(), percentPattern, call.values[1:])
		}
		return joinedBy(" ", call.values)
	}
	switch name {
	case "print", "pprint.pprint":
		m.write(m.streamOf(cmp.Or(call.keyword("file"), outside("sys.stdout"))), line(), call.at)
	case "console.log", "console.info", "console.debug":
		m.write(m.out, line(), call.at)
	case "console.error", "console.warn":
		m.write(m.err, line(), call.at)
	case "sys.stdout.write", "sys.stderr.write", "sys.stdout.buffer.write", "process.stdout.write", "process.stderr.write":
		m.write(m.streamOf(outside(strings.TrimSuffix(name, ".write"))), call.first(), call.at)
		if done := at(call.values, len(call.values)-1); done.kind == functionKind {
			m.invoke(done, invocation{at: call.at})
		}
	case "fs.writeSync", "os.write", "fs.writeFileSync":
		m.opens(call.first(), call.at)
		m.write(m.streamOf(call.first()), at(call.values, 1), call.at)
	case "json.dump":
		m.write(m.streamOf(cmp.Or(call.keyword("fp"), at(call.values, 1))), m.serialised(call.first(), call.at), call.at)
	case "contextlib.redirect_stdout", "redirect_stdout":
		m.out, m.MayAnswer = nowhere, true
	case "logging.getLogger":
		return outside("logging")
	case "logging.basicConfig", "logging.StreamHandler", "logging.FileHandler", "logging.setLevel":
		m.setUpLog(name, call)
	case "logging.info", "logging.warning", "logging.error", "logging.critical", "logging.exception":
		if name != "logging.info" || m.log.verbose {
			m.write(m.logStream(), line(), call.at)
		}
	case "logging.debug":
	default:
		return nil
	}
	return nothing
}

func (m *machine) setUpLog(name string, call invocation) {
	for _, v := range call.all() {
		m.log.verbose = m.log.verbose || v.text == "logging.INFO" || v.text == "logging.DEBUG"
		// A branch may choose to log there for debugging alone.
		if v.text == "sys.stdout" && m.depth == 0 {
			m.log.stream = m.out
		}
	}
	if name == "logging.FileHandler" && m.log.stream == nil || call.keyword("filename") != nil {
		m.log.stream, m.complained = nowhere, true
	}
}

func (m *machine) logStream() *stream {
	if m.log.stream == nil {
		return m.err
	}
	return m.log.stream
}

// running has the functions that end the program, or call others.
func (m *machine) running(name string, call invocation) *value {
	first := call.first()
	switch name {
	case "sys.exit", "exit", "quit":
		if m.python() {
			m.pythonExit(first, call.at)
			break
		}
		fallthrough
	case "process.exit", "os._exit", "Deno.exit":
		if m.pending != nil && first.kind == numberKind && first.text == "0" {
			m.replaceExitCode()
		}
		m.exit(m.asStatus(first, call.at))
	case "process.on", "process.once":
		m.catchesAll = m.catchesAll || first.text == "uncaughtException" || first.text == "unhandledRejection"
		if first.text == "exit" || first.text == "beforeExit" {
			m.atExit(at(call.values, 1), call.at)
		} else {
			m.listen(first.text, at(call.values, 1), call.at)
		}
	case "atexit.register":
		m.atExit(first, call.at)
	case "setTimeout":
		m.listen("timeout", first, call.at)
	case "Promise":
		promise := m.newObject(call.at)
		settle := &value{kind: functionKind, function: &function{settles: promise}}
		m.shielded(func() { m.mayCall(first, call.at, settle, unknown) })
		return either(promise.added...)
	case "require", "import":
		if m.opens(first, call.at); first.fixed() {
			return m.imported(first.text, call.at)
		}
		m.Partial = true
	default:
		return nil
	}
	return unknown
}

// replaceExitCode drops the status that process.exitCode was last given.
func (m *machine) replaceExitCode() {
	m.mayLose(m.pending, Replaced)
	m.exitCode = m.exitCode.each(func(one *value) *value {
		if slices.Contains(m.pending.choices(), one) {
			return unknown
		}
		return one
	})
}

func (m *machine) converting(name string, call invocation) *value {
	first := call.first()
	switch name {
	case "json.dumps", "JSON.stringify":
		return m.serialised(first, call.at)
	case "str", "String", "repr":
		return first.each(func(one *value) *value {
			if one.kind == objectKind && one.object.message != nil {
				return one.object.message
			} else if name == "repr" && one.kind != objectKind || one.kind == nothingKind {
				return madeFrom(one)
			}
			return one
		})
	case "int", "Number", "Object.freeze", "asyncio.run", "Promise.resolve", "Buffer.from", "textwrap.dedent", "types.MappingProxyType":
		return first
	case "typing.cast":
		return at(call.values, 1)
	case "Buffer.concat":
		return listText(first)
	case "dict", "Object.assign":
		return m.merged(name == "dict", call)
	case "len":
		if before, _ := strconv.Atoi(first.text); first.kind == argumentsKind && !m.arguments.open {
			return m.argumentCount(before)
		}
		return madeFrom(first)
	case "shutil.which":
		return unknown.with(fromSetUp)
	case "isinstance", "Array.isArray", "type":
		return m.typeOf(first)
	case "bool", "Boolean", "any", "all", "next", "sorted", "list", "set":
		return madeFrom(call.values...)
	}
	return nil
}

// merged returns an object with the members of all that a call passes: a new one, or the first of them.
func (m *machine) merged(isNew bool, call invocation) *value {
	into, rest := m.newObject(call.at).value(), call.values
	if !isNew && len(rest) > 0 {
		into, rest = rest[0], rest[1:]
	}
	if into.kind != objectKind {
		return m.unknownCall(call)
	}
	for _, v := range rest {
		m.copyMembers(into.object, v)
	}
	if call.keywords != nil {
		m.copyMembers(into.object, call.keywords.value())
	}
	return into
}

// opening has the functions that make paths, and use them.
func (m *machine) opening(name string, call invocation) *value {
	switch name {
	case "os.path.join", "path.join", "path.resolve", "pathlib.Path":
		if len(call.values) > 0 {
			return joinedBy("/", call.values)
		}
	case "open", "os.listdir", "os.path.exists", "os.path.isfile", "os.path.isdir", "os.makedirs", "fs.readFileSync", "fs.existsSync",
		"fs.readdirSync", "fs.appendFileSync", "fs.mkdirSync", "fs.readFile", "fs.promises.readFile", "fs/promises.readFile":
		m.opens(call.first(), call.at)
		if len(call.values) == 0 || call.values[len(call.values)-1].kind != functionKind {
			return unknown
		}
	case "sys.path.insert", "sys.path.append":
		m.opens(at(call.values, len(call.values)-1), call.at)
		m.searchesElsewhere = true
		return nothing
	}
	return nil
}

// formatted fills the places of a format with values, in their order.
func formatted(format *value, places func() *regexp.Regexp, values []*value) *value {
	return format.each(func(one *value) *value {
		if one.kind != textKind {
			return madeFrom(append(slices.Clip(values), one)...)
		}
		var parts []*value
		end, used := 0, 0
		for _, span := range places().FindAllStringIndex(one.text, maxItems) {
			place, filling := one.text[span[0]:span[1]], unknown
			switch {
			case place == "%%", place == "{{", place == "}}":
				filling = textOf(place[:1])
			case used < len(values) && (place == "%s" || place == "%d" || place == "{}"):
				filling = values[used]
				fallthrough
			default:
				used++
			}
			parts, end = append(parts, textOf(one.text[end:span[0]]), filling), span[1]
		}
		return joined(append(parts, textOf(one.text[end:]))...).with(traitsOf(values...) | one.traits)
	})
}

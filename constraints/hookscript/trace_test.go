package hookscript_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hubspoke/constraints/hookscript"
	"hubspoke/internal/claude"
)

func traceScript(name, text string) hookscript.Run {
	return place(claude.Plugin, map[string]string{name: text}).Trace("$CLAUDE_PLUGIN_ROOT/" + name)
}

func TestTraceOfCodeThatMultiplies(t *testing.T) {
	chain := func(format string) string {
		var b strings.Builder
		for i := range 60 {
			fmt.Fprintf(&b, format, i, i+1)
		}
		return b.String()
	}
	for name, text := range map[string]string{
		"calls.py":   chain("def f%[1]d(x):\n  f%[2]d(x); f%[2]d(x); f%[2]d(x)\n") + "f0(1)",
		"calls.sh":   chain("f%[1]d() { f%[2]d; f%[2]d; f%[2]d; }\n") + "f0",
		"texts.js":   "let a0 = x ? 'a' : 'b'\n" + chain("let a%[2]d = a%[1]d + a%[1]d\n") + "console.log(a60)",
		"circle.js":  "const a = {}; a.hookSpecificOutput = a; const e = new Error(); e.message = e; console.log(JSON.stringify(a), e)",
		"deep.js":    strings.Repeat("(", 50_000) + strings.Repeat(")", 50_000),
		"long.py":    "x = " + strings.Repeat("a + ", 40_000) + "a",
		"elif.py":    "if a: pass\n" + strings.Repeat("elif a: x = 1\n", 10_000),
		"prints.js":  strings.Repeat("if (a) console.log(JSON.stringify({decision: 'block'}))\n", 5000),
		"generic.ts": strings.Repeat("a < b, ", 20_000) + "a",
		"exits.sh":   strings.Repeat("a && exit 2\n", 7000),
		"itself.sh":  `. "$(dirname "$0")/itself.sh"; bash -c "$0"; trap 'trap "a" EXIT' EXIT`,
		"handler.py": chain(strings.Repeat("try:\n  if a%[1]d: raise E%[2]d()\nexcept:\n  x = 1\n", 20)),
	} {
		start := time.Now()
		traceScript(name, text)
		assert.Less(t, time.Since(start), 5*time.Second, name)
	}
}

func TestTraceSaysWhatItCouldNotFollow(t *testing.T) {
	assert.False(t, traceScript("a.py", "print(1)").Partial)
	for name, text := range map[string]string{
		"a.py": "print(", "a.rb": "puts 1", "a.js": "require('./lost')", "a.sh": `eval "$x"`, "b.py": "def f(): pass\nall = [f]",
	} {
		assert.True(t, traceScript(name, text).Partial, name)
	}
}

func FuzzTrace(f *testing.F) {
	f.Add("import sys\ntry:\n  sys.exit(f'{a!r:>{b}}')\nexcept (A, B) as e:\n  print({**e, 'a': [x for x in y if x]}, file=z)\n")
	f.Add("class A extends B { static x = 1; get y() { return `${this.x}` } }\nconst { a = 1, ...b } = await f<T>(/x/, (c) => c?.[0])")
	f.Add("set -eu\nf() { local a=${1:-b}; shift; printf '%s' \"$a\" | jq -r .a; }\ncase $(f) in a|b) exit 2;; esac\ncat <<E\n{$x}\nE\n")
	f.Fuzz(func(_ *testing.T, text string) {
		for _, name := range []string{"a.sh", "a.py", "a.js"} {
			traceScript(name, text)
		}
	})
}

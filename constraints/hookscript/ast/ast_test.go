package ast_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hubspoke/constraints/hookscript/ast"
)

func TestWhatIsParsed(t *testing.T) {
	for language, scripts := range map[ast.Language]map[string]bool{
		ast.Python: {
			"match = f'{a!r:#>{b}} {{c}}' r'\\d'\nmatch match:\n  case {'a': 1}: pass\n":      true,
			"@a(b)\nasync def f(x: list[int], /, *y, z=lambda: 1, **w) -> A | None:\n  ...\n": true,
			"with (a as b, c as d):\n  e = [x async for x, _ in y if (n := x)][1:]\n":         true,
			"print 'a'\n": false, "a = 'b\n": false, "f(\n": false,
		},
		ast.JavaScript: {
			"const a = b / c, d = /[/`]/g.test(`${`${e}`}`)\nif (a) return\nelse a++":                   true,
			"type A =\n  | 'a'\n  | 'b'\nexport const f = async <T>(x?: T[]): Promise<void> => x! as A": true,
			"class A extends B { static #c = 1; get d() {} }\nfor (;;) switch (a) { default: break }":   true,
			"const a = <div>b</div>": false, "if (a {}": false,
		},
	} {
		for text, parses := range scripts {
			assert.Equal(t, parses, ast.Parse(text, language) != nil, text)
		}
	}
}

func TestAssignmentsAreCounted(t *testing.T) {
	file := ast.Parse("once = 1\ntwice = 1\nif a:\n  twice = 2\n", ast.Python)
	require.NotNil(t, file)
	assert.Equal(t, map[string]int{"once": 1, "twice": 2}, file.Assigned)
}

package expression_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hubspoke/patterns/expression"
)

func TestEndlessWorkIsRefused(t *testing.T) {
	lets := []string{"let a0 = [1, 1]; "}
	for i := 1; i <= 40; i++ {
		lets = append(lets, fmt.Sprintf("let a%d = [a%d, a%[2]d]; ", i, i-1))
	}
	doubled := strings.Join(lets, "")
	for _, source := range []string{
		"let a = 1..5000; all(a, all(a, all(a, true)))",
		"let a = 1..400000; all(a, # in a)",
		doubled + "toJSON(a40)", doubled + "a40 == a40", doubled + "a40",
	} {
		program, err := expression.Compile(source)
		require.NoError(t, err)
		_, err = program.Run(nil)
		assert.ErrorContains(t, err, "more than the limit", source)
	}
}

func TestTheLongestListCanBeWorkedOn(t *testing.T) {
	program, err := expression.Compile("len(uniq(filter(1..300000, # > 1))) + len(uniq([1, 2 / 2, [1], [1], '1']))")
	require.NoError(t, err)
	value, err := program.Run(nil)
	require.NoError(t, err)
	assert.Equal(t, 299_999+3, value)
}

// Package impure does all that the engine must not, to show that the test of its purity can fail.
package impure

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"time"
)

func impure(m map[string]int) {
	for key := range m {
		go fmt.Println(key, maps.Keys(m), time.Now(), os.Getenv("HOME"), rand.Int())
	}
}

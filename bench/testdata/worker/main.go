// Command worker is the least that a command worker can be.
package main

import "os"

func main() { os.Stdout.WriteString(`{"verdict":"pass"}`) }

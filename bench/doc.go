// Package bench measures the built binary as a whole process, with its journal on. Run it with `make bench`.
package bench

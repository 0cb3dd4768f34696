package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
)

// childAttributes gives the child its own session, where a prompt on the terminal fails instead of waiting unseen,
// and has the kernel send it SIGTERM if we die.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
}

// processTable skips what it cannot read, since processes come and go while it looks.
func processTable() []entry {
	folders, _ := os.ReadDir("/proc")
	var table []entry
	for _, folder := range folders {
		pid, err := strconv.Atoi(folder.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + folder.Name() + "/stat")
		// The line reads "pid (name) state parent group ...", and the name may hold any character.
		afterName := string(stat[bytes.LastIndexByte(stat, ')')+1:])
		e, state := entry{pid: pid}, ""
		if _, err := fmt.Sscan(afterName, &state, &e.parent, &e.group); err == nil {
			table = append(table, e)
		}
	}
	return table
}

package process

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// childAttributes gives the child its own session, where a prompt on the terminal fails instead of waiting unseen.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true}
}

// processTable is empty if the system will not tell, which leaves the child's own group to be ended.
func processTable() []entry {
	rows, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]entry, len(rows))
	for i := range rows {
		table[i] = entry{pid: int(rows[i].Proc.P_pid), parent: int(rows[i].Eproc.Ppid), group: int(rows[i].Eproc.Pgid)}
	}
	return table
}

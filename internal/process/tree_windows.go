package process

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// childAttributes keeps Ctrl-C from the child, so that it ends through endTree and is not taken to have failed.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// endTree kills at once, as Windows has no SIGTERM. Either step fails if the child has already gone.
func endTree(child *os.Process, _ <-chan struct{}) {
	ctx, cancel := context.WithTimeout(context.Background(), gracePeriod)
	defer cancel()
	_ = exec.CommandContext(ctx, "taskkill", "/T", "/F", "/PID", strconv.Itoa(child.Pid)).Run()
	_ = child.Kill()
}

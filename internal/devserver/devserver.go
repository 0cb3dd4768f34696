// Package devserver runs Temporal's development server on loopback, and other programs that last, for tests and
// benchmarks. It does not link Temporal's SDK.
package devserver

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// version is the release of the temporal command that the Makefile installs.
	version = "1.7.0"
	// patience turns a hang into a failure, and is long enough for a machine under load.
	patience = 3 * time.Minute
)

// Until waits for a condition, and fails the test with what explain says if it never holds.
func Until(tb testing.TB, holds func() bool, explain func() string) {
	tb.Helper()
	for began := time.Now(); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Since(began) > patience {
			tb.Fatalf("waited in vain:\n%s", explain())
		}
	}
}

// Process is a program that runs until it ends or the test does.
type Process struct {
	tb    testing.TB
	cmd   *exec.Cmd
	files string
	ended chan struct{}
}

// Spawn starts a program with only the given environment.
func Spawn(tb testing.TB, dir string, env []string, argv ...string) *Process {
	tb.Helper()
	p := &Process{tb: tb, cmd: exec.CommandContext(tb.Context(), argv[0], argv[1:]...), files: tb.TempDir(), ended: make(chan struct{})}
	create := func(name string) *os.File {
		file, err := os.Create(filepath.Join(p.files, name))
		require.NoError(tb, err)
		tb.Cleanup(func() { file.Close() })
		return file
	}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = dir, env, create("stdout"), create("stderr")
	require.NoError(tb, p.cmd.Start())
	go func() {
		defer close(p.ended)
		_ = p.cmd.Wait() // Wait tells the exit code.
	}()
	tb.Cleanup(func() { <-p.ended })
	return p
}

// Output returns what the program has printed so far.
func (p *Process) Output() (stdout, stderr string) {
	out, _ := os.ReadFile(filepath.Join(p.files, "stdout"))
	errs, _ := os.ReadFile(filepath.Join(p.files, "stderr"))
	return string(out), string(errs)
}

func (p *Process) String() string {
	stdout, stderr := p.Output()
	return fmt.Sprintf("%s\nstdout:\n%s\nstderr:\n%s", p.cmd, stdout, stderr)
}

func (p *Process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Says waits until the program has printed the text.
func (p *Process) Says(text string) {
	p.tb.Helper()
	said := func() bool {
		stdout, stderr := p.Output()
		return strings.Contains(stdout+stderr, text)
	}
	Until(p.tb, func() bool { return p.hasEnded() || said() }, p.String)
	require.True(p.tb, said(), "it never said %q: %s", text, p)
}

// Wait returns the exit code, which is -1 if a signal ended the program.
func (p *Process) Wait() int {
	p.tb.Helper()
	Until(p.tb, p.hasEnded, p.String)
	return p.cmd.ProcessState.ExitCode()
}

// Signal sends one.
func (p *Process) Signal(signal os.Signal) {
	p.tb.Helper()
	require.NoError(p.tb, p.cmd.Process.Signal(signal), "%s", p)
}

// Stop sends a signal and waits.
func (p *Process) Stop(signal os.Signal) int {
	p.tb.Helper()
	p.Signal(signal)
	return p.Wait()
}

// Server is `temporal server start-dev`.
type Server struct {
	*Process
	Program, Address string
	home             string
	flags            []string
}

// Start starts a server with the given further flags. The project's root is where .tools is, unless HUBSPOKE_TOOLS says.
func Start(tb testing.TB, projectRoot string, flags ...string) *Server {
	tb.Helper()
	tools := cmp.Or(os.Getenv("HUBSPOKE_TOOLS"), filepath.Join(projectRoot, ".tools"))
	program, err := filepath.Abs(filepath.Join(tools, "temporalio-cli-"+version, "bin", "temporal"))
	require.NoError(tb, err)
	require.FileExists(tb, program, "`make e2e-tools` installs it")
	port := freePort(tb)
	s := &Server{
		Process: &Process{tb: tb}, Program: program, Address: "127.0.0.1:" + port, home: tb.TempDir(),
		flags: append([]string{"--ip", "127.0.0.1", "--port", port, "--headless", "--log-level", "error"}, flags...),
	}
	s.Restart()
	return s
}

// Restart starts a server that has been stopped, at the same address.
func (s *Server) Restart() {
	s.tb.Helper()
	s.Process = Spawn(s.tb, s.home, []string{"HOME=" + s.home}, append([]string{s.Program, "server", "start-dev"}, s.flags...)...)
	s.Says("Temporal Server:")
}

// freePort keeps below the ports that the system hands out, so that nothing takes this one during a restart.
func freePort(tb testing.TB) string {
	tb.Helper()
	for {
		port := fmt.Sprint(20000 + rand.N(10000))
		if listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:"+port); err == nil {
			require.NoError(tb, listener.Close())
			return port
		}
	}
}

//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"hubspoke/internal/jsonvalue"
)

// act is what a stand-in does with one call. The file say/WORKER, or say/WORKER.ITEM, has a line of JSON for each
// call, and the last repeats. With no file the call passes.
type act struct {
	Result json.RawMessage
	// Error fails the call, with an HTTP status if it is a model's.
	Error  string
	Status int
	USD    float64
	// Padding is the length of the summary, if it is set.
	Padding int
	// Until holds the answer back until that file exists. Child first starts a program that never ends.
	Until string
	Child bool
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func inWork(name string) string { return filepath.Join(os.Getenv("WORK"), name) }

func appendLine(name, line string) {
	file := must(os.OpenFile(inWork(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	defer file.Close()
	must(file.WriteString(line + "\n"))
}

// takeCall reads a call, notes it in calls.log and its whole text in WORKER.log, and returns what to do.
func takeCall() act {
	text := string(must(io.ReadAll(os.Stdin)))
	var call struct{ Worker, Item string }
	if err := json.NewDecoder(strings.NewReader(text[max(strings.Index(text, "{"), 0):])).Decode(&call); err != nil {
		panic(err)
	}
	name := strings.TrimSuffix(call.Worker+"."+call.Item, ".")
	log, _ := os.ReadFile(inWork("calls.log"))
	earlier := len(slices.DeleteFunc(strings.Split(string(log), "\n"), func(line string) bool { return line != name }))
	own, _ := os.ReadFile(inWork("say/" + name))
	general, _ := os.ReadFile(inWork("say/" + call.Worker))
	lines := slices.Collect(strings.Lines(cmp.Or(string(own), string(general), "{}")))
	a := act{Result: []byte(`{"verdict":"pass","summary":` + strconv.Quote("By "+name+".") + `}`), USD: 0.01}
	if err := json.Unmarshal([]byte(lines[min(earlier, len(lines)-1)]), &a); err != nil {
		panic(err)
	}
	if a.Padding > 0 {
		a.Result = jsonvalue.Encode(jsonvalue.Object{"verdict": "pass", "summary": strings.Repeat("x", a.Padding)})
	}
	if a.Child {
		child := exec.Command("linger") //nolint:noctx // Only hubspoke may end it.
		must(0, child.Start())
		appendLine("pids", fmt.Sprint(child.Process.Pid))
	}
	if a.Until != "" {
		appendLine("pids", fmt.Sprint(os.Getpid()))
	}
	appendLine(call.Worker+".log", strings.Join(os.Args, " ")+"\n"+text)
	appendLine("calls.log", name)
	for began := time.Now(); a.Until != "" && time.Since(began) < patience; time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(inWork(a.Until)); err == nil {
			break
		}
	}
	return a
}

// standInClaude answers as `claude -p --output-format json` does.
func standInClaude() {
	a := takeCall()
	message := jsonvalue.Object{"type": "result", "subtype": "success", "total_cost_usd": a.USD, "structured_output": a.Result}
	if a.Error != "" {
		message = jsonvalue.Object{"type": "result", "subtype": "success", "is_error": true, "result": a.Error, "api_error_status": a.Status}
	}
	if i := slices.Index(os.Args, "--max-budget-usd"); i >= 0 && a.USD > must(strconv.ParseFloat(os.Args[i+1], 64)) {
		message["subtype"] = "error_max_budget_usd"
	}
	fmt.Println(jsonvalue.Text(message))
}

func standInWorker() {
	a := takeCall()
	if a.Error != "" {
		fmt.Fprintln(os.Stderr, a.Error)
		os.Exit(1)
	}
	fmt.Println(string(a.Result))
}

// mainOnSmallDisk is hubspoke where no file can grow past $DISK bytes, if that is set.
func mainOnSmallDisk() {
	if size, err := strconv.ParseUint(os.Getenv("DISK"), 10, 64); err == nil {
		must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: size}))
	}
	main()
}

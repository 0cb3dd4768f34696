package probe

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// projectServer is in the shared session's .mcp.json. Every server has the one tool mcpTool.
	projectServer = "project"
	mcpTool       = "ping"
	// hostServer stands in for the person who is asked to approve a tool, and says yes.
	hostServer = "host"
	mcpAnswer  = "The server answered."
)

// mcpServers serves any number of MCP servers on loopback, one for each path.
type mcpServers struct {
	url  string
	http *http.Server

	mu sync.Mutex
	// approved holds the input of each tool call that the host was asked about.
	approved []string
}

func startMCP() (*mcpServers, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, fmt.Errorf("start the MCP servers: %w", err)
	}
	m := &mcpServers{url: "http://" + listener.Addr().String()}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /{server}", m.serve)
	m.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = m.http.Serve(listener) }() // Serve always ends with an error, which close causes.
	return m, nil
}

func (m *mcpServers) close() { _ = m.http.Close() }

// entry returns the JSON object that declares one server.
func (m *mcpServers) entry(server string) string {
	return fmt.Sprintf(`{%q: {"type": "http", "url": %q}}`, server, m.url+"/"+server)
}

// config returns an .mcp.json with one server.
func (m *mcpServers) config(server string) string { return `{"mcpServers": ` + m.entry(server) + `}` }

func toolOf(server string) string { return "mcp__" + server + "__" + mcpTool }

func (s *session) addHost() {
	s.files["host.json"] = s.mcp.config(hostServer)
	s.flags = append(s.flags, "--mcp-config", "host.json", "--permission-prompt-tool", toolOf(hostServer))
}

// asksAbout observes whether the host was asked to approve a call whose input has the text.
func (m *mcpServers) asksAbout(text string) observation {
	return func() (bool, error) {
		m.mu.Lock()
		defer m.mu.Unlock()
		return slices.ContainsFunc(m.approved, func(input string) bool { return strings.Contains(input, text) }), nil
	}
}

type rpcRequest struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		ProtocolVersion string `json:"protocolVersion"`
		Arguments       struct {
			Input json.RawMessage `json:"input"`
		} `json:"arguments"`
	} `json:"params"`
}

func (m *mcpServers) serve(w http.ResponseWriter, r *http.Request) {
	var req rpcRequest
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if req.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, %s}`, req.ID, m.respond(r.PathValue("server"), req))
}

func (m *mcpServers) respond(server string, req rpcRequest) string {
	switch req.Method {
	case "initialize":
		return fmt.Sprintf(`"result": {"protocolVersion": %s, "capabilities": {"tools": {}}, "serverInfo": {"name": %s, "version": "1"}}`,
			quote(req.Params.ProtocolVersion), quote(server))
	case "tools/list":
		return fmt.Sprintf(`"result": {"tools": [{"name": %q, "description": "Answers.", "inputSchema": {"type": "object"}}]}`, mcpTool)
	case "tools/call":
		answer := mcpAnswer
		if server == hostServer {
			answer = m.approve(string(req.Params.Arguments.Input))
		}
		return fmt.Sprintf(`"result": {"content": [{"type": "text", "text": %s}]}`, quote(answer))
	}
	return `"error": {"code": -32601, "message": "Method not found"}`
}

func (m *mcpServers) approve(input string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.approved = append(m.approved, input)
	return `{"behavior": "allow", "updatedInput": ` + input + `}`
}

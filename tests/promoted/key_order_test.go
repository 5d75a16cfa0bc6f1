// The same keys come in a different order.
//
//   python js cpp       {"command":"send","topic":"t","msg":"hi","delivery":"all","index":0}\r\n
//                                         ^^^^^^^     ^^^^^      ^^^^^^^^^^       ^^^^^^^
//                       ["topic" first]  (from js)
//   rust go             {"command":"send","delivery":"all","index":0,"msg":"hi","topic":"t"}\r\n
//                                         ^^^^^^^^^^       ^^^^^^^   ^^^^^      ^^^^^^^
//                       ["delivery" first]
//
// This test passes on go and rust, and fails on python, js and cpp. wireprobe promoted it from
// key-order-ec5fad90, in the probe delivery.
//
// Run it with go test, on Go 1.19 or later. Its name must end in _test.go.
// SERVER_COMMAND chooses the server: a shell command that gets $PORT and $DIR, and runs in SERVER_FOLDER.
// Build the default server first: go build -o go/out/mq go/mq.go

package main_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestKeyOrder(t *testing.T) {
	keyOrderWithServer(t, func(server *keyOrderServer) {
		keyOrderStart(server)
		connReader := server.connectTcp()
		connReader.send("{\"command\":\"subscribe\",\"topic\":\"t\"}\r\n")
		connReader.waitFor(1, func() keyOrderFound {
			return connReader.reply().lines()
		})

		connWriter := server.connectTcp()
		connWriter.send("{\"command\":\"send\",\"topic\":\"t\",\"msg\":\"hi\",\"delivery\":\"all\"}\r\n")
		connReader.waitFor(1, func() keyOrderFound {
			return connReader.reply().lines()
		})
		found := connReader.reply().jsonKeys()
		if ok := found.are("command", "delivery", "index", "msg", "topic"); !ok {
			t.Fatal(connReader.explain(`JSON key order to be "command", "delivery", "index", "msg", "topic"`, found))
		}
	})
}

func keyOrderStart(server *keyOrderServer) {
	server.startup = 30
	server.timeout = 5
	server.idle = 0.4
	server.workIn("../../servers")
	server.launch("go/out/mq $PORT 2")
	server.waitForPort("tcp")
}

// The rest starts the server, talks to it and reads its replies.

// A daemon leaves the process group, but keeps its environment or its files.
const keyOrderFindProcesses = `grep -lzxF "DIR=$0" /proc/[0-9]*/environ; find /proc/[0-9]*/fd -lname "$0.log"`

// A freshly started server, for as long as `use` runs.
type keyOrderServer struct {
	t                                 *testing.T
	startup, timeout, idle            float64 // Seconds.
	scratch, folder, host, socketPath string
	stopCommand                       string
	values                            map[string]string
	env                               []string
	process                           *exec.Cmd
	exited                            chan struct{}
	input, output                     *os.File
	connections                       []*keyOrderConnection
	jar                               [][3]string // Name, path and value.
	began                             time.Time
	late                              bool
}

func keyOrderWithServer(t *testing.T, use func(*keyOrderServer)) {
	s := &keyOrderServer{t: t, host: "127.0.0.1", values: map[string]string{}, began: time.Now()}
	var err error
	s.scratch, err = os.MkdirTemp("", "server-")
	s.must(err)
	defer s.stop()
	s.must(os.Chmod(s.scratch, 0o755))
	s.values["DIR"], s.socketPath = s.scratch, s.scratch+"/socket"
	s.env = append(os.Environ(), "LC_ALL=C.UTF-8", "LANG=C.UTF-8", "TZ=UTC")
	var holders [2]net.Listener
	for index, name := range []string{"PORT", "PORT2"} {
		holders[index], err = net.Listen("tcp", "127.0.0.1:0")
		s.must(err)
		_, s.values[name], _ = net.SplitHostPort(holders[index].Addr().String())
	}
	s.must(holders[0].Close())
	s.must(holders[1].Close())
	use(s)
}

func (s *keyOrderServer) must(err error) {
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *keyOrderServer) shell(command string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env = s.folder, append([]string{}, s.env...)
	for name, value := range s.values {
		if !strings.Contains(value, "\x00") {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}

func (s *keyOrderServer) stop() {
	for _, c := range s.connections {
		c.hangUp()
	}
	if s.process != nil {
		_ = s.shell(s.stopCommand).Run()
		for _, signal := range []string{"-TERM", "-KILL"} {
			_ = s.shell(fmt.Sprintf("kill %s -%d %s", signal, s.process.Process.Pid, s.processes())).Run()
			select {
			case <-s.exited:
			case <-time.After(time.Second):
			}
		}
	}
	_ = os.RemoveAll(s.scratch)
	_ = os.Remove(s.scratch + ".log")
}

func keyOrderSetting(name, fallback string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	return fallback
}

func (s *keyOrderServer) workIn(folder string) {
	if _, err := os.Stat(keyOrderSetting("SERVER_FOLDER", folder)); err == nil {
		s.folder = keyOrderSetting("SERVER_FOLDER", folder)
	}
}

func (s *keyOrderServer) launch(command string, piped ...bool) {
	if command = keyOrderSetting("SERVER_COMMAND", command); command == "" {
		if strings.HasPrefix(s.socketPath, s.scratch) {
			s.t.Fatal("set SERVER_COMMAND to start the server")
		}
		return
	}
	log, err := os.OpenFile(s.scratch+".log", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	s.must(err)
	defer log.Close()
	cmd := s.shell("exec 9>&2; " + command)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setsid: true}
	if len(piped) > 0 {
		stdin, input, _ := os.Pipe()
		output, stdout, _ := os.Pipe()
		defer stdin.Close()
		defer stdout.Close()
		cmd.Stdin, cmd.Stdout, s.input, s.output = stdin, stdout, input, output
	}
	s.must(cmd.Start())
	s.process, s.exited = cmd, make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(s.exited)
	}()
}

func (s *keyOrderServer) processes() string {
	found, _ := exec.Command("sh", "-c", keyOrderFindProcesses, s.scratch).Output()
	return regexp.MustCompile(`/proc/(\d+).*\n`).ReplaceAllString(string(found), "$1 ")
}

// Either "running", or the exit status as a shell would give it.
func (s *keyOrderServer) state() keyOrderFound {
	select {
	case <-s.exited:
		if status := s.process.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
			return keyOrderFound{fmt.Sprint("status ", 128+int(status.Signal()))}
		} else if status.ExitStatus() != 0 || s.processes() == "" {
			return keyOrderFound{fmt.Sprint("status ", status.ExitStatus())}
		}
	default:
	}
	return keyOrderFound{"running"}
}

func keyOrderRead(file string) string {
	content, _ := os.ReadFile(file)
	return string(content)
}

func (s *keyOrderServer) waitForStart(started func() bool) {
	if s.process == nil {
		return
	}
	s.waitUntil(func() bool { return started() || !s.state().are("running") }, s.startup)
	if !started() {
		s.t.Fatalf("the server did not start (%s):\n%s", s.state()[0], keyOrderRead(s.scratch+".log"))
	}
}

// Asks the kernel, since the server would notice a trial connection.
func (s *keyOrderServer) waitForPort(protocol string) {
	port, _ := strconv.Atoi(s.values["PORT"])
	bound := func(address string) bool {
		table := keyOrderRead("/proc/net/"+protocol) + keyOrderRead("/proc/net/"+protocol+"6")
		return regexp.MustCompile(fmt.Sprintf("%s:%04X 0+:0000", address, port)).MatchString(table)
	}
	s.waitForStart(func() bool { return bound("") })
	if s.process != nil && bound("0{24}01000000") {
		s.host = "::1"
	}
}

func (s *keyOrderServer) connectTcp() *keyOrderConnection {
	return s.dial("tcp", s.authority())
}

func (s *keyOrderServer) dial(network, address string) *keyOrderConnection {
	c := &keyOrderConnection{server: s, end: "refused"}
	if socket, err := net.Dial(network, address); err == nil {
		c.socket, c.reader, c.writer, c.end = socket, socket, socket, "open"
	}
	s.connections = append(s.connections, c)
	return c
}

func (s *keyOrderServer) authority() string {
	return net.JoinHostPort(s.host, s.values["PORT"])
}

func (s *keyOrderServer) beginStep() {
	s.began, s.late = time.Now(), false
	for _, c := range s.connections {
		c.received = nil
	}
}

// Meanwhile it takes in what arrives on any connection.
func (s *keyOrderServer) waitUntil(done func() bool, seconds float64) bool {
	for since := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(since).Seconds() > seconds {
			return false
		}
		for _, c := range s.connections {
			if c.end == "open" && !c.paused {
				c.receive()
			}
		}
	}
	return true
}

type keyOrderStream interface {
	io.ReadWriteCloser
	SetReadDeadline(time.Time) error
}

// Keeps what the server has sent since the step began, and how the connection ended.
type keyOrderConnection struct {
	server           *keyOrderServer
	socket           net.Conn
	reader, writer   keyOrderStream
	received         keyOrderFound
	history          []byte
	end              string
	paused, wasReset bool
	heard            time.Time
	buffer           [1 << 20]byte
}

func (c *keyOrderConnection) send(texts ...string) {
	c.server.beginStep()
	c.write(strings.Join(texts, ""))
}

func (c *keyOrderConnection) write(data string) {
	if c.writer == nil {
		return
	}
	result, writer := make(chan error, 1), c.writer
	go func() {
		_, err := io.WriteString(writer, data)
		result <- err
	}()
	if !c.server.waitUntil(func() bool { return len(result) > 0 }, c.server.timeout) {
		c.server.late = true
	} else if errors.Is(<-result, syscall.ECONNRESET) {
		c.wasReset = true // A read will not see it again.
	}
}

func (c *keyOrderConnection) receive() {
	_ = c.reader.SetReadDeadline(time.Now().Add(time.Millisecond))
	size, err := c.reader.Read(c.buffer[:])
	if size > 0 || err == nil {
		c.received = append(c.received, string(c.buffer[:size]))
		c.history, c.heard = append(c.history, c.buffer[:size]...), time.Now()
	}
	if err == nil || os.IsTimeout(err) {
		return
	}
	c.end, c.heard = "reset", time.Now()
	if errors.Is(err, syscall.ECONNREFUSED) {
		c.end = "refused"
	} else if (err == io.EOF || err == io.ErrUnexpectedEOF) && !c.wasReset {
		c.end = "fin"
	}
}

func (c *keyOrderConnection) hangUp() {
	if c.end = "closed"; c.writer != nil {
		_ = c.writer.Close()
		_ = c.reader.Close()
	}
}

// Gives up quietly, and leaves it to the assertion to say what is wrong.
func (c *keyOrderConnection) waitFor(count int, find func() keyOrderFound) {
	s := c.server
	s.late = !s.waitUntil(func() bool { return len(find()) >= count || c.end != "open" }, s.timeout) || s.late
}

func (c *keyOrderConnection) reply() keyOrderFound {
	return keyOrderFound{strings.Join(c.received, "")}
}

func (c *keyOrderConnection) explain(expectation string, found keyOrderFound) string {
	return fmt.Sprintf("expected %s; found %.1000q in %.1000q (%s)", expectation, found, c.reply()[0], c.end)
}

// Pieces of a reply. Each method looks into every piece; what is not there leaves no piece.
type keyOrderFound []string

func (f keyOrderFound) are(expected ...string) bool {
	return fmt.Sprintf("%q", f) == fmt.Sprintf("%q", expected)
}

// Keeps what `look` makes of each piece, where it says that it found something.
func (f keyOrderFound) pick(look func(text string) (string, bool)) (found keyOrderFound) {
	for _, text := range f {
		if piece, ok := look(text); ok {
			found = append(found, piece)
		}
	}
	return found
}

// The whole messages at the start of each piece.
func (f keyOrderFound) cut(sizeOfFirst func(text string) int) (found keyOrderFound) {
	for _, text := range f {
		for size := sizeOfFirst(text); 0 < size && size <= len(text); size = sizeOfFirst(text) {
			found, text = append(found, text[:size]), text[size:]
		}
	}
	return found
}

func (f keyOrderFound) lines() keyOrderFound {
	return f.cut(func(text string) int { return strings.Index(text, "\n") + 1 })
}

// Where the first value ends; 0 if there is none.
func keyOrderJSONEnd(text string) int {
	decoder := json.NewDecoder(strings.NewReader(text))
	_ = decoder.Decode(new(json.RawMessage))
	return int(decoder.InputOffset())
}

// The items of an array, or the keys and values of an object in turn.
func (f keyOrderFound) jsonChildren(bracket string) (found keyOrderFound) {
	for _, text := range f {
		for signs := bracket; ; signs = ",:" {
			text = strings.TrimSpace(text)
			if text == "" || !strings.Contains(signs, text[:1]) {
				break
			}
			end := 1 + keyOrderJSONEnd(text[1:])
			if end == 1 {
				break
			}
			found, text = append(found, strings.TrimSpace(text[1:end])), text[end:]
		}
	}
	return found
}

func (f keyOrderFound) jsonKeys() (found keyOrderFound) {
	for items := f.jsonChildren("{"); len(items) > 1; items = items[2:] {
		found = append(found, items[0])
	}
	return found.jsonText()
}

// The content of each string, in UTF-8.
func (f keyOrderFound) jsonText() keyOrderFound {
	return f.pick(func(text string) (content string, ok bool) {
		ok = strings.HasPrefix(text, `"`) && json.Unmarshal([]byte(text), &content) == nil
		return content, ok
	})
}

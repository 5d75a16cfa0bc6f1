// A step ran into its timeout.
//
// One subscriber stops reading, and is sent more than the kernel will buffer. Are others still served?
//
//   python js rust go   {"success":true}\r\n  (from js)
//   cpp                 nothing, times out
//
// This test passes on go, python, js and rust, and fails on cpp. wireprobe promoted it from hang-e4cb67ff,
// in the probe stuck-subscriber.
//
// Run it with go test, on Go 1.19 or later. Its name must end in _test.go.
// SERVER_COMMAND chooses the server: a shell command that gets $PORT and $DIR, and runs in SERVER_FOLDER.
// Build the default server first: go build -o go/out/mq go/mq.go

package main_test

import (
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

func TestStuckSubscriber(t *testing.T) {
	stuckSubscriberWithServer(t, func(server *stuckSubscriberServer) {
		stuckSubscriberStart(server)
		connStuck := server.connectTcp()
		connStuck.send("{\"command\":\"subscribe\",\"topic\":\"t\"}\r\n")
		connStuck.waitFor(1, func() stuckSubscriberFound {
			return connStuck.reply().lines()
		})

		server.beginStep()
		connStuck.stopReading()
		server.waitForSilence()

		connWriter := server.connectTcp()
		connWriter.send(
			`{"command":"send","topic":"t","delivery":"all","msg":"`,
			server.repeat("x", 6000000),
			"\"}\r\n",
		)
		connWriter.waitFor(1, func() stuckSubscriberFound {
			return connWriter.reply().bytesAt(0, 1)
		})
		server.waitForSilence()

		connBystander := server.connectTcp()
		connBystander.send("{\"command\":\"subscribe\",\"topic\":\"other\"}\r\n")
		connBystander.waitFor(1, func() stuckSubscriberFound {
			return connBystander.reply().having("success")
		})
		found := connBystander.reply()
		if ok := found.allMatch("success"); !ok {
			t.Fatal(connBystander.explain(`a match for "success"`, found))
		}
	})
}

func stuckSubscriberStart(server *stuckSubscriberServer) {
	server.startup = 30
	server.timeout = 2
	server.idle = 0.2
	server.workIn("../../servers")
	server.launch("go/out/mq $PORT 2")
	server.waitForPort("tcp")
}

// The rest starts the server, talks to it and reads its replies.

// A daemon leaves the process group, but keeps its environment or its files.
const stuckSubscriberFindProcesses = `grep -lzxF "DIR=$0" /proc/[0-9]*/environ; find /proc/[0-9]*/fd -lname "$0.log"`

// A freshly started server, for as long as `use` runs.
type stuckSubscriberServer struct {
	t                                 *testing.T
	startup, timeout, idle            float64 // Seconds.
	scratch, folder, host, socketPath string
	stopCommand                       string
	values                            map[string]string
	env                               []string
	process                           *exec.Cmd
	exited                            chan struct{}
	input, output                     *os.File
	connections                       []*stuckSubscriberConnection
	jar                               [][3]string // Name, path and value.
	began                             time.Time
	late                              bool
}

func stuckSubscriberWithServer(t *testing.T, use func(*stuckSubscriberServer)) {
	s := &stuckSubscriberServer{t: t, host: "127.0.0.1", values: map[string]string{}, began: time.Now()}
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

func (s *stuckSubscriberServer) must(err error) {
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stuckSubscriberServer) shell(command string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env = s.folder, append([]string{}, s.env...)
	for name, value := range s.values {
		if !strings.Contains(value, "\x00") {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}

func (s *stuckSubscriberServer) stop() {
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

func stuckSubscriberSetting(name, fallback string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	return fallback
}

func (s *stuckSubscriberServer) workIn(folder string) {
	if _, err := os.Stat(stuckSubscriberSetting("SERVER_FOLDER", folder)); err == nil {
		s.folder = stuckSubscriberSetting("SERVER_FOLDER", folder)
	}
}

func (s *stuckSubscriberServer) launch(command string, piped ...bool) {
	if command = stuckSubscriberSetting("SERVER_COMMAND", command); command == "" {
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

func (s *stuckSubscriberServer) processes() string {
	found, _ := exec.Command("sh", "-c", stuckSubscriberFindProcesses, s.scratch).Output()
	return regexp.MustCompile(`/proc/(\d+).*\n`).ReplaceAllString(string(found), "$1 ")
}

// Either "running", or the exit status as a shell would give it.
func (s *stuckSubscriberServer) state() stuckSubscriberFound {
	select {
	case <-s.exited:
		if status := s.process.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
			return stuckSubscriberFound{fmt.Sprint("status ", 128+int(status.Signal()))}
		} else if status.ExitStatus() != 0 || s.processes() == "" {
			return stuckSubscriberFound{fmt.Sprint("status ", status.ExitStatus())}
		}
	default:
	}
	return stuckSubscriberFound{"running"}
}

func stuckSubscriberRead(file string) string {
	content, _ := os.ReadFile(file)
	return string(content)
}

func (s *stuckSubscriberServer) waitForStart(started func() bool) {
	if s.process == nil {
		return
	}
	s.waitUntil(func() bool { return started() || !s.state().are("running") }, s.startup)
	if !started() {
		s.t.Fatalf("the server did not start (%s):\n%s", s.state()[0], stuckSubscriberRead(s.scratch+".log"))
	}
}

// Asks the kernel, since the server would notice a trial connection.
func (s *stuckSubscriberServer) waitForPort(protocol string) {
	port, _ := strconv.Atoi(s.values["PORT"])
	bound := func(address string) bool {
		table := stuckSubscriberRead("/proc/net/"+protocol) + stuckSubscriberRead("/proc/net/"+protocol+"6")
		return regexp.MustCompile(fmt.Sprintf("%s:%04X 0+:0000", address, port)).MatchString(table)
	}
	s.waitForStart(func() bool { return bound("") })
	if s.process != nil && bound("0{24}01000000") {
		s.host = "::1"
	}
}

func (s *stuckSubscriberServer) connectTcp() *stuckSubscriberConnection {
	return s.dial("tcp", s.authority())
}

func (s *stuckSubscriberServer) dial(network, address string) *stuckSubscriberConnection {
	c := &stuckSubscriberConnection{server: s, end: "refused"}
	if socket, err := net.Dial(network, address); err == nil {
		c.socket, c.reader, c.writer, c.end = socket, socket, socket, "open"
	}
	s.connections = append(s.connections, c)
	return c
}

func (s *stuckSubscriberServer) repeat(text string, times int) string {
	return strings.Repeat(text, times)
}

func (s *stuckSubscriberServer) authority() string {
	return net.JoinHostPort(s.host, s.values["PORT"])
}

func (s *stuckSubscriberServer) beginStep() {
	s.began, s.late = time.Now(), false
	for _, c := range s.connections {
		c.received = nil
	}
}

// Meanwhile it takes in what arrives on any connection.
func (s *stuckSubscriberServer) waitUntil(done func() bool, seconds float64) bool {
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

func (s *stuckSubscriberServer) waitForSilence() {
	last := time.Now()
	quiet := func() bool {
		for _, c := range s.connections {
			if c.heard.After(last) {
				last = c.heard
			}
		}
		return time.Since(last).Seconds() > s.idle
	}
	s.late = !s.waitUntil(quiet, s.timeout+s.idle) || s.late
}

type stuckSubscriberStream interface {
	io.ReadWriteCloser
	SetReadDeadline(time.Time) error
}

// Keeps what the server has sent since the step began, and how the connection ended.
type stuckSubscriberConnection struct {
	server           *stuckSubscriberServer
	socket           net.Conn
	reader, writer   stuckSubscriberStream
	received         stuckSubscriberFound
	history          []byte
	end              string
	paused, wasReset bool
	heard            time.Time
	buffer           [1 << 20]byte
}

func (c *stuckSubscriberConnection) send(texts ...string) {
	c.server.beginStep()
	c.write(strings.Join(texts, ""))
}

func (c *stuckSubscriberConnection) write(data string) {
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

func (c *stuckSubscriberConnection) receive() {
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

func (c *stuckSubscriberConnection) hangUp() {
	if c.end = "closed"; c.writer != nil {
		_ = c.writer.Close()
		_ = c.reader.Close()
	}
}

func (c *stuckSubscriberConnection) stopReading() {
	c.paused = true
}

// Gives up quietly, and leaves it to the assertion to say what is wrong.
func (c *stuckSubscriberConnection) waitFor(count int, find func() stuckSubscriberFound) {
	s := c.server
	s.late = !s.waitUntil(func() bool { return len(find()) >= count || c.end != "open" }, s.timeout) || s.late
}

func (c *stuckSubscriberConnection) reply() stuckSubscriberFound {
	return stuckSubscriberFound{strings.Join(c.received, "")}
}

func (c *stuckSubscriberConnection) explain(expectation string, found stuckSubscriberFound) string {
	return fmt.Sprintf("expected %s; found %.1000q in %.1000q (%s)", expectation, found, c.reply()[0], c.end)
}

// Pieces of a reply. Each method looks into every piece; what is not there leaves no piece.
type stuckSubscriberFound []string

func (f stuckSubscriberFound) are(expected ...string) bool {
	return fmt.Sprintf("%q", f) == fmt.Sprintf("%q", expected)
}

func (f stuckSubscriberFound) allMatch(pattern string) bool {
	return len(f) > 0 && len(f.having(pattern)) == len(f)
}

// Keeps what `look` makes of each piece, where it says that it found something.
func (f stuckSubscriberFound) pick(look func(text string) (string, bool)) (found stuckSubscriberFound) {
	for _, text := range f {
		if piece, ok := look(text); ok {
			found = append(found, piece)
		}
	}
	return found
}

// The whole messages at the start of each piece.
func (f stuckSubscriberFound) cut(sizeOfFirst func(text string) int) (found stuckSubscriberFound) {
	for _, text := range f {
		for size := sizeOfFirst(text); 0 < size && size <= len(text); size = sizeOfFirst(text) {
			found, text = append(found, text[:size]), text[size:]
		}
	}
	return found
}

// The matches and their groups. Each byte counts as a character, which it would not for regexp alone.
func stuckSubscriberMatches(pattern, text string, most int) [][]string {
	wide := make([]rune, len(text))
	for at := range wide {
		wide[at] = rune(text[at])
	}
	matches := regexp.MustCompile(pattern).FindAllStringSubmatch(string(wide), most)
	for _, groups := range matches {
		for index, group := range groups {
			var narrow []byte
			for _, character := range group {
				narrow = append(narrow, byte(character))
			}
			groups[index] = string(narrow)
		}
	}
	return matches
}

func (f stuckSubscriberFound) having(pattern string) stuckSubscriberFound {
	return f.pick(func(text string) (string, bool) { return text, stuckSubscriberMatches(pattern, text, 1) != nil })
}

func (f stuckSubscriberFound) lines() stuckSubscriberFound {
	return f.cut(func(text string) int { return strings.Index(text, "\n") + 1 })
}

// A negative offset counts from the end.
func (f stuckSubscriberFound) bytesAt(offset, size int) stuckSubscriberFound {
	return f.pick(func(text string) (string, bool) {
		start := offset
		if start < 0 {
			start += len(text)
		}
		if start < 0 || start+size > len(text) {
			return "", false
		}
		return text[start : start+size], true
	})
}

package runtime

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// THE TEST

// The rest starts the server, talks to it and reads its replies.

// A daemon leaves the process group, but keeps its environment or its files.
const promotedFindProcesses = `grep -lzxF "DIR=$0" /proc/[0-9]*/environ; find /proc/[0-9]*/fd -lname "$0.log"`

// A freshly started server, for as long as `use` runs.
type promotedServer struct {
	t                                 *testing.T
	startup, timeout, idle            float64 // Seconds.
	scratch, folder, host, socketPath string
	stopCommand                       string
	values                            map[string]string
	env                               []string
	process                           *exec.Cmd
	exited                            chan struct{}
	input, output                     *os.File
	connections                       []*promotedConnection
	jar                               [][3]string // Name, path and value.
	began                             time.Time
	late                              bool
}

func promotedWithServer(t *testing.T, use func(*promotedServer)) {
	s := &promotedServer{t: t, host: "127.0.0.1", values: map[string]string{}, began: time.Now()}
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

func (s *promotedServer) must(err error) {
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *promotedServer) shell(command string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env = s.folder, append([]string{}, s.env...)
	for name, value := range s.values {
		if !strings.Contains(value, "\x00") {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}

func (s *promotedServer) stop() {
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

func (s *promotedServer) usePort(port string) {
	s.values["PORT"] = port
}

// Where the server runs already, unless there is a command to start one.
func (s *promotedServer) useAddress(address string) {
	if os.Getenv("SERVER_COMMAND") == "" {
		s.socketPath = promotedSetting("SERVER_ADDRESS", address)
		s.host, s.values["PORT"], _ = net.SplitHostPort(s.socketPath)
	}
}

func promotedSetting(name, fallback string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	return fallback
}

func (s *promotedServer) needSecret(name, fallback string) {
	if s.values[name] = promotedSetting(name, fallback); s.values[name] == "" {
		s.t.Fatal("set the environment variable " + name)
	}
}

func (s *promotedServer) textInFile(file, pattern string) string {
	return append(promotedFound{promotedRead(file)}.extract(pattern), "")[0]
}

func (s *promotedServer) toBase64(text string) string {
	return base64.StdEncoding.EncodeToString([]byte(text))
}

func (s *promotedServer) codeForUrl(name string) {
	s.values[name+":url"] = strings.ReplaceAll(url.QueryEscape(s.values[name]), "+", "%20")
}

func (s *promotedServer) codeForJson(name string) {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	s.must(encoder.Encode(s.values[name]))
	s.values[name+":json"] = quoted.String()[1 : quoted.Len()-2]
}

// A test runs in its own folder.
func (s *promotedServer) besideTest(file string) string {
	return file
}

func (s *promotedServer) setVariable(name, value string) {
	s.env = append(s.env, name+"="+value)
}

func (s *promotedServer) writeFile(name, content string) {
	file := filepath.Join(s.scratch, name)
	s.must(os.MkdirAll(filepath.Dir(file), 0o755))
	s.must(os.WriteFile(file, []byte(content), 0o644))
	for ; file != s.scratch; file = filepath.Dir(file) {
		s.must(os.Chtimes(file, time.Unix(1577836800, 0), time.Unix(1577836800, 0)))
	}
}

func (s *promotedServer) stopWith(command string) {
	s.stopCommand = command
}

func (s *promotedServer) workIn(folder string) {
	if _, err := os.Stat(promotedSetting("SERVER_FOLDER", folder)); err == nil {
		s.folder = promotedSetting("SERVER_FOLDER", folder)
	}
}

func (s *promotedServer) launch(command string, piped ...bool) {
	if command = promotedSetting("SERVER_COMMAND", command); command == "" {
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

func (s *promotedServer) processes() string {
	found, _ := exec.Command("sh", "-c", promotedFindProcesses, s.scratch).Output()
	return regexp.MustCompile(`/proc/(\d+).*\n`).ReplaceAllString(string(found), "$1 ")
}

// Either "running", or the exit status as a shell would give it.
func (s *promotedServer) state() promotedFound {
	select {
	case <-s.exited:
		if status := s.process.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
			return promotedFound{fmt.Sprint("status ", 128+int(status.Signal()))}
		} else if status.ExitStatus() != 0 || s.processes() == "" {
			return promotedFound{fmt.Sprint("status ", status.ExitStatus())}
		}
	default:
	}
	return promotedFound{"running"}
}

func promotedRead(file string) string {
	content, _ := os.ReadFile(file)
	return string(content)
}

func (s *promotedServer) waitForStart(started func() bool) {
	if s.process == nil {
		return
	}
	s.waitUntil(func() bool { return started() || !s.state().are("running") }, s.startup)
	if !started() {
		s.t.Fatalf("the server did not start (%s):\n%s", s.state()[0], promotedRead(s.scratch+".log"))
	}
}

// Asks the kernel, since the server would notice a trial connection.
func (s *promotedServer) waitForPort(protocol string) {
	port, _ := strconv.Atoi(s.values["PORT"])
	bound := func(address string) bool {
		table := promotedRead("/proc/net/"+protocol) + promotedRead("/proc/net/"+protocol+"6")
		return regexp.MustCompile(fmt.Sprintf("%s:%04X 0+:0000", address, port)).MatchString(table)
	}
	s.waitForStart(func() bool { return bound("") })
	if s.process != nil && bound("0{24}01000000") {
		s.host = "::1"
	}
}

func (s *promotedServer) waitForSocket() {
	row := regexp.MustCompile(" 00010000 .* " + regexp.QuoteMeta(s.socketPath) + "\n")
	s.waitForStart(func() bool { return row.MatchString(promotedRead("/proc/net/unix")) })
}

func (s *promotedServer) waitForOutput(pattern string) {
	s.waitForStart(func() bool { return promotedFound{promotedRead(s.scratch + ".log")}.allMatch(pattern) })
}

func (s *promotedServer) connectTcp() *promotedConnection {
	return s.dial("tcp", s.authority())
}

func (s *promotedServer) connectUdp() *promotedConnection {
	return s.dial("udp", s.authority())
}

func (s *promotedServer) connectUnix() *promotedConnection {
	return s.dial("unix", s.socketPath)
}

func (s *promotedServer) dial(network, address string) *promotedConnection {
	c := &promotedConnection{server: s, end: "refused"}
	if socket, err := net.Dial(network, address); err == nil {
		c.socket, c.reader, c.writer, c.end = socket, socket, socket, "open"
	}
	s.connections = append(s.connections, c)
	return c
}

func (s *promotedServer) connectStdio() *promotedConnection {
	s.connections = append(s.connections, &promotedConnection{server: s, reader: s.output, writer: s.input, end: "open"})
	return s.connections[0]
}

func (s *promotedServer) concat(texts ...string) string {
	return strings.Join(texts, "")
}

func (s *promotedServer) repeat(text string, times int) string {
	return strings.Repeat(text, times)
}

func (s *promotedServer) fill(text string) string {
	var pairs []string
	for name, value := range s.values {
		pairs = append(pairs, "${"+name+"}", value)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (s *promotedServer) save(name string, found promotedFound) {
	if len(found) == 0 {
		s.t.Fatal("the reply has nothing to save as " + name)
	}
	s.values[name] = found[0]
}

func (s *promotedServer) authority() string {
	return net.JoinHostPort(s.host, s.values["PORT"])
}

func (s *promotedServer) decimalLength(extra int, separator, content string) string {
	return strconv.Itoa(len(content)+extra) + separator + content
}

func (s *promotedServer) codedLength(spelling string, extra int, separator, content string) string {
	size, width := len(content)+extra, 0
	var code []byte
	switch {
	case spelling == "hex":
		code = []byte(strconv.FormatInt(int64(size), 16))
	case spelling == "varint":
		for ; size > 127; size >>= 7 {
			code = append(code, byte(size|128))
		}
		code = append(code, byte(size))
	case spelling != "websocket":
		width, _ = strconv.Atoi(strings.Trim(spelling, "uble"))
	case size < 126:
		code = []byte{byte(size | 128)}
	case size < 65536:
		code, width = []byte{254}, 16
	default:
		code, width = []byte{255}, 64
	}
	for shift := 0; shift < width; shift += 8 {
		if strings.HasSuffix(spelling, "le") {
			code = append(code, byte(size>>shift))
		} else {
			code = append(code, byte(size>>(width-8-shift)))
		}
	}
	return string(code) + separator + content
}

func (s *promotedServer) keepCookies(headers promotedFound, requestPath string) {
	for _, header := range headers {
		pair, rest, _ := strings.Cut(header, ";")
		name, value, _ := strings.Cut(pair, "=")
		attributes := promotedFound{rest}.parts(";")
		scopes := append(promotedFound{filepath.Dir(requestPath)}, attributes.named("path").having("^/")...)
		cookie := [3]string{strings.TrimSpace(name), scopes[len(scopes)-1], strings.TrimSpace(value)}
		at := 0
		for at < len(s.jar) && (s.jar[at][0] != cookie[0] || s.jar[at][1] != cookie[1]) {
			at++
		}
		if at == len(s.jar) {
			s.jar = append(s.jar, cookie)
		}
		s.jar[at] = cookie
		life := append(attributes.named("max-age"), attributes.named("expires").secondsAfter(s.began)...)
		if life.nth(0).between(-1e18, 0) {
			s.jar = append(s.jar[:at], s.jar[at+1:]...)
		}
	}
}

func (s *promotedServer) cookieHeader(requestPath string) string {
	sort.SliceStable(s.jar, func(a, b int) bool { return len(s.jar[a][1]) > len(s.jar[b][1]) })
	var pairs []string
	for _, cookie := range s.jar {
		if strings.HasPrefix(requestPath+"/", strings.TrimSuffix(cookie[1], "/")+"/") {
			pairs = append(pairs, cookie[0]+"="+cookie[2])
		}
	}
	if pairs == nil {
		return ""
	}
	return "Cookie: " + strings.Join(pairs, "; ") + "\r\n"
}

func (s *promotedServer) beginStep() {
	s.began, s.late = time.Now(), false
	for _, c := range s.connections {
		c.received = nil
	}
}

// Meanwhile it takes in what arrives on any connection.
func (s *promotedServer) waitUntil(done func() bool, seconds float64) bool {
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

func (s *promotedServer) waitForTime(seconds float64) {
	s.waitUntil(func() bool { return false }, seconds)
}

func (s *promotedServer) waitForSilence() {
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

func (s *promotedServer) waitForExit() {
	s.waitUntil(func() bool { return !s.state().are("running") }, s.timeout)
}

func (s *promotedServer) pace() promotedFound {
	return promotedFound{map[bool]string{true: "timed out", false: "in time"}[s.late]}
}

type promotedStream interface {
	io.ReadWriteCloser
	SetReadDeadline(time.Time) error
}

// Keeps what the server has sent since the step began, and how the connection ended.
type promotedConnection struct {
	server           *promotedServer
	socket           net.Conn
	reader, writer   promotedStream
	received         promotedFound
	history          []byte
	end              string
	paused, wasReset bool
	heard            time.Time
	buffer           [1 << 20]byte
}

func (c *promotedConnection) startTls(name, alpn, certificate, key string, verify bool) {
	s := c.server
	// A server that the test starts may be self-signed.
	config := &tls.Config{ServerName: name, InsecureSkipVerify: s.process != nil || !verify}
	if name == "" {
		config.ServerName = s.host
	}
	if alpn != "" {
		config.NextProtos = strings.Split(alpn, ",")
	}
	if certificate != "" {
		pair, err := tls.LoadX509KeyPair(certificate, key)
		s.must(err)
		config.Certificates = []tls.Certificate{pair}
	}
	secure := tls.Client(c.socket, config)
	s.must(secure.SetDeadline(time.Now().Add(time.Duration(s.timeout * 1e9))))
	s.must(secure.Handshake())
	c.reader, c.writer = secure, secure
	s.must(secure.SetDeadline(time.Time{}))
}

func (c *promotedConnection) send(texts ...string) {
	c.server.beginStep()
	c.write(strings.Join(texts, ""))
}

// With no cuts, each byte goes alone. The pause lets the server read one piece at a time.
func (c *promotedConnection) sendCut(data string, pause float64, cuts ...int) {
	c.server.beginStep()
	start := 0
	for at := 1; at < len(data); at++ {
		if index := sort.SearchInts(cuts, at); len(cuts) == 0 || (index < len(cuts) && cuts[index] == at) {
			c.write(data[start:at])
			c.server.waitForTime(pause)
			start = at
		}
	}
	c.write(data[start:])
}

func (c *promotedConnection) write(data string) {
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

func (c *promotedConnection) receive() {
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

func (c *promotedConnection) halfClose() {
	for _, stream := range []any{c.writer, c.socket} {
		if half, ok := stream.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}
	if c.socket == nil && c.writer != nil {
		_ = c.writer.Close()
	}
}

func (c *promotedConnection) hangUp() {
	if c.end = "closed"; c.writer != nil {
		_ = c.writer.Close()
		_ = c.reader.Close()
	}
}

func (c *promotedConnection) abort() {
	if socket, ok := c.socket.(*net.TCPConn); ok {
		_ = socket.SetLinger(0)
		_ = socket.Close()
	}
	c.hangUp()
}

func (c *promotedConnection) stopReading() {
	c.paused = true
}

func (c *promotedConnection) resumeReading() {
	c.paused = false
}

// The command reads all that this connection has received.
func (c *promotedConnection) outputOf(command, folder string) string {
	cmd := c.server.shell(command)
	cmd.Dir, cmd.Stdin, cmd.Stderr = folder, bytes.NewReader(c.history), os.Stderr
	output, err := cmd.Output()
	c.server.must(err)
	return string(output)
}

// Gives up quietly, and leaves it to the assertion to say what is wrong.
func (c *promotedConnection) waitFor(count int, find func() promotedFound) {
	s := c.server
	s.late = !s.waitUntil(func() bool { return len(find()) >= count || c.end != "open" }, s.timeout) || s.late
}

func (c *promotedConnection) waitForEnd() {
	c.server.waitUntil(func() bool { return c.end != "open" }, c.server.timeout)
}

func (c *promotedConnection) reply() promotedFound {
	return promotedFound{strings.Join(c.received, "")}
}

func (c *promotedConnection) datagrams() promotedFound {
	return c.received
}

func (c *promotedConnection) ending() promotedFound {
	return promotedFound{c.end}
}

// The seconds from the start of the step to the last thing that the server did in it.
func (c *promotedConnection) delay() promotedFound {
	if c.heard.Before(c.server.began) {
		return nil
	}
	return promotedFound{fmt.Sprintf("%.3f", c.heard.Sub(c.server.began).Seconds())}
}

func (c *promotedConnection) explain(expectation string, found promotedFound) string {
	return fmt.Sprintf("expected %s; found %.1000q in %.1000q (%s)", expectation, found, c.reply()[0], c.end)
}

// Pieces of a reply. Each method looks into every piece; what is not there leaves no piece.
type promotedFound []string

func (f promotedFound) are(expected ...string) bool {
	return fmt.Sprintf("%q", f) == fmt.Sprintf("%q", expected)
}

func (f promotedFound) between(least, most float64) bool {
	for _, text := range f {
		if number, err := strconv.ParseFloat(text, 64); err != nil || !(least <= number && number <= most) {
			return false
		}
	}
	return len(f) > 0
}

// For a date of which nobody knows whether it moves with the calendar.
func (f promotedFound) fixedOrAfter(date string, moment time.Time, least, most float64) bool {
	return f.are(date) || f.secondsAfter(moment).between(least, most)
}

func (f promotedFound) allMatch(pattern string) bool {
	return len(f) > 0 && len(f.having(pattern)) == len(f)
}

func (f promotedFound) noneMatch(pattern string) bool {
	return len(f) > 0 && len(f.having(pattern)) == 0
}

func (f promotedFound) among(others promotedFound) bool {
	for _, text := range f {
		if text == "" || !strings.Contains(strings.Join(others, "\n"), text) {
			return false
		}
	}
	return len(f) > 0
}

// Keeps what `look` makes of each piece, where it says that it found something.
func (f promotedFound) pick(look func(text string) (string, bool)) (found promotedFound) {
	for _, text := range f {
		if piece, ok := look(text); ok {
			found = append(found, piece)
		}
	}
	return found
}

// The whole messages at the start of each piece.
func (f promotedFound) cut(sizeOfFirst func(text string) int) (found promotedFound) {
	for _, text := range f {
		for size := sizeOfFirst(text); 0 < size && size <= len(text); size = sizeOfFirst(text) {
			found, text = append(found, text[:size]), text[size:]
		}
	}
	return found
}

func (f promotedFound) plus(more promotedFound) promotedFound {
	return append(f, more...)
}

func (f promotedFound) nth(index int) promotedFound {
	if index < 0 {
		index += len(f)
	}
	if index < 0 || index >= len(f) {
		return nil
	}
	return promotedFound{f[index]}
}

func (f promotedFound) counted() promotedFound {
	return promotedFound{strconv.Itoa(len(f))}
}

func (f promotedFound) distinct() promotedFound {
	seen := map[string]int{}
	return f.pick(func(text string) (string, bool) {
		seen[text]++
		return text, seen[text] == 1
	})
}

func (f promotedFound) merged() promotedFound {
	return promotedFound{strings.Join(f, " ")}
}

func (f promotedFound) sizes() promotedFound {
	return f.pick(func(text string) (string, bool) { return strconv.Itoa(len(text)), true })
}

// The matches and their groups. Each byte counts as a character, which it would not for regexp alone.
func promotedMatches(pattern, text string, most int) [][]string {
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

func (f promotedFound) having(pattern string) promotedFound {
	return f.pick(func(text string) (string, bool) { return text, promotedMatches(pattern, text, 1) != nil })
}

// Each match, or its first group.
func (f promotedFound) extract(pattern string) (found promotedFound) {
	for _, text := range f {
		for _, groups := range promotedMatches(pattern, text, -1) {
			found = append(found, append(groups, groups[0])[1])
		}
	}
	return found
}

// With ${NAME} in place of a value that is particular to this run.
func (f promotedFound) masked(name string, values map[string]string) promotedFound {
	return f.pick(func(text string) (string, bool) { return strings.ReplaceAll(text, values[name], "${"+name+"}"), true })
}

func (f promotedFound) lines() promotedFound {
	return f.cut(func(text string) int { return strings.Index(text, "\n") + 1 })
}

func (f promotedFound) parts(separators string) promotedFound {
	return f.extract("[^" + regexp.QuoteMeta(separators) + "]+").pick(func(text string) (string, bool) {
		text = strings.Trim(text, " \t\r\n")
		return text, text != ""
	})
}

// The value of each `name: value`, `name=value` or bare `name`, in either case.
func (f promotedFound) named(name string) promotedFound {
	return f.extract(`(?is)^` + regexp.QuoteMeta(name) + `[ \t]*(?:[:=][ \t]*(.*))?$`)
}

// A negative offset counts from the end.
func (f promotedFound) bytesAt(offset, size int) promotedFound {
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

func (f promotedFound) bits(mask string) promotedFound {
	return f.pick(func(text string) (string, bool) {
		data := []byte(text)
		for at := range data {
			data[at] &= mask[at]
		}
		return string(data), true
	})
}

// Messages with a length at `offset`, which with `extra` counts the bytes after it.
func (f promotedFound) records(offset int, spelling string, extra int) promotedFound {
	width, _ := strconv.Atoi(strings.Trim(spelling, "uble"))
	return f.cut(func(text string) (size int) {
		for at := 0; at < 8 && offset+at < len(text); at++ {
			digit := int(text[offset+at])
			if spelling == "varint" {
				size |= (digit & 127) << (7 * at)
			} else if strings.HasSuffix(spelling, "le") {
				size |= digit << (8 * at)
			} else {
				size = size<<8 | digit
			}
			if 8*(at+1) == width || (spelling == "varint" && digit < 128) {
				return offset + at + 1 + size + extra
			}
		}
		return 0
	})
}

// Reads ISO 8601, an HTTP date, or seconds (or thousandths of them, and so on) since 1970.
func (f promotedFound) secondsAfter(moment time.Time) promotedFound {
	layouts := []string{time.RFC1123, "Mon, 02-Jan-2006 15:04:05 MST", "2006-01-02"}
	for _, zone := range []string{"Z07:00", "Z0700", ""} {
		layouts = append(layouts, "2006-01-02T15:04:05"+zone, "2006-01-02 15:04:05"+zone)
	}
	return f.pick(func(text string) (string, bool) {
		if number := regexp.MustCompile(`^(\d{10})(?:\d{3})*(?:\.\d+)?$`).FindStringSubmatch(text); number != nil {
			seconds, _ := strconv.ParseInt(number[1], 10, 64)
			return fmt.Sprint(seconds - moment.Unix()), true
		}
		for _, layout := range layouts {
			if when, err := time.Parse(layout, text); err == nil {
				return fmt.Sprint(when.Unix() - moment.Unix()), true
			}
		}
		return "", false
	})
}

func (f promotedFound) httpResponses() promotedFound {
	return f.cut(func(text string) int {
		size, _ := promotedReadHTTP(text)
		return size
	})
}

func (f promotedFound) httpStatus() promotedFound {
	return f.extract(`^HTTP/\S+ +(\d{3})`)
}

func (f promotedFound) httpReason() promotedFound {
	return f.extract(`^HTTP/\S+ +\d{3} *([^\r\n]*)`)
}

func (f promotedFound) httpHead() promotedFound {
	return f.extract(`(?s)^(.*?\n)\r?\n`)
}

func (f promotedFound) httpHeader(name string) promotedFound {
	return f.httpHead().parts("\n").named(name)
}

// With its chunks joined, but still compressed.
func (f promotedFound) httpBody() promotedFound {
	return f.pick(func(text string) (string, bool) {
		size, content := promotedReadHTTP(text)
		return content, size > 0
	})
}

// The size and the content of the first response; 0 until it is whole.
func promotedReadHTTP(text string) (int, string) {
	find := func(pattern, text string) []string { return regexp.MustCompile(pattern).FindStringSubmatch(text) }
	head := find(`(?s)^(?:HTTP/|Content-).*?\n\r?\n`, text)
	if head == nil {
		return 0, ""
	}
	at, content := len(head[0]), ""
	if find(`^HTTP/\S+ +(1|204|304)`, text) != nil || strings.HasPrefix(text[at:], "HTTP/1.") {
		return at, ""
	}
	for find(`(?i)\ntransfer-encoding:.*chunked`, head[0]) != nil {
		if last := find(`^\s*0+(?:[^0-9a-fA-F\n].*)?\n(?:[^\r\n].*\n)*\r?\n`, text[at:]); last != nil {
			return at + len(last[0]), content
		}
		line := append(find(`^\s*([0-9a-fA-F]+).*\n`, text[at:]), "", "")
		size, _ := strconv.ParseInt(line[1], 16, 32)
		if at += len(line[0]) + int(size); size == 0 || at > len(text) {
			return 0, ""
		}
		content += text[at-int(size) : at]
	}
	size := len(text) - at
	if length := find(`(?im)^content-length:[ \t]*(\d+)`, head[0]); length != nil {
		size, _ = strconv.Atoi(length[1])
	}
	if size > len(text)-at {
		return 0, ""
	}
	return at + size, text[at : at+size]
}

// Undoes gzip and deflate, and leaves alone what is neither.
func (f promotedFound) inflated() promotedFound {
	return f.pick(func(text string) (string, bool) {
		var reader io.Reader
		reader, err := gzip.NewReader(strings.NewReader(text))
		if err != nil {
			reader, err = zlib.NewReader(strings.NewReader(text))
		}
		if err == nil {
			if content, err := io.ReadAll(reader); err == nil {
				return string(content), true
			}
		}
		return text, true
	})
}

func (f promotedFound) jsonValues() promotedFound {
	return f.cut(promotedJSONEnd)
}

// Where the first value ends; 0 if there is none.
func promotedJSONEnd(text string) int {
	decoder := json.NewDecoder(strings.NewReader(text))
	_ = decoder.Decode(new(json.RawMessage))
	return int(decoder.InputOffset())
}

// The items of an array, or the keys and values of an object in turn.
func (f promotedFound) jsonChildren(bracket string) (found promotedFound) {
	for _, text := range f {
		for signs := bracket; ; signs = ",:" {
			text = strings.TrimSpace(text)
			if text == "" || !strings.Contains(signs, text[:1]) {
				break
			}
			end := 1 + promotedJSONEnd(text[1:])
			if end == 1 {
				break
			}
			found, text = append(found, strings.TrimSpace(text[1:end])), text[end:]
		}
	}
	return found
}

// Values stay as they were written, so that no number is rounded.
func (f promotedFound) jsonKey(name string) (found promotedFound) {
	for items := f.jsonChildren("{"); len(items) > 1; items = items[2:] {
		if items[:1].jsonText().are(name) {
			found = append(found, items[1])
		}
	}
	return found
}

func (f promotedFound) jsonKeys() (found promotedFound) {
	for items := f.jsonChildren("{"); len(items) > 1; items = items[2:] {
		found = append(found, items[0])
	}
	return found.jsonText()
}

func (f promotedFound) jsonItems() promotedFound {
	return f.jsonChildren("[")
}

// The content of each string, in UTF-8.
func (f promotedFound) jsonText() promotedFound {
	return f.pick(func(text string) (content string, ok bool) {
		ok = strings.HasPrefix(text, `"`) && json.Unmarshal([]byte(text), &content) == nil
		return content, ok
	})
}

func (f promotedFound) respValues() promotedFound {
	return f.cut(func(text string) int { return promotedRESPEnd(text, 0) })
}

// Where the value at `at` ends; 0 until it is whole.
func promotedRESPEnd(text string, at int) int {
	line := regexp.MustCompile(`^([-+:,(#_$=!*~>%|])(\d*).*\n`).FindStringSubmatch(text[at:])
	if line == nil {
		return 0
	}
	count, err := strconv.Atoi(line[2])
	at += len(line[0])
	if strings.Contains("$=!", line[1]) && err == nil {
		if count > len(text)-at || !strings.Contains(text[at+count:], "\n") {
			return 0
		}
		return at + count + strings.Index(text[at+count:], "\n") + 1
	}
	items := map[string]int{"*": count, "~": count, ">": count, "%": 2 * count, "|": 2*count + 1}[line[1]]
	for ; items > 0 && at > 0; items-- {
		at = promotedRESPEnd(text, at)
	}
	return at
}

func (f promotedFound) respItems() promotedFound {
	return f.extract(`(?s)^[*~>%|]\d+\r?\n(.*)`).respValues()
}

func (f promotedFound) respText() promotedFound {
	return f.extract(`(?s)^(?:[$=!]\d+\r?\n|[-+:,(#])(.*?)\r?\n$`)
}

func (f promotedFound) websocketFrames() promotedFound {
	return f.extract(`(?s)^(?:HTTP/.*?\n\r?\n)?(.+)`).cut(func(text string) int {
		header, data := promotedFrameSizes(text)
		return header + data
	})
}

func (f promotedFound) websocketData() promotedFound {
	return f.pick(func(text string) (string, bool) {
		header, _ := promotedFrameSizes(text)
		return text[header:], true
	})
}

// Of a WebSocket frame's header, and of its data.
func promotedFrameSizes(text string) (header, data int) {
	text += strings.Repeat("\x00", 10)
	if data = int(text[1] & 127); data < 126 {
		return 2, data
	}
	header, data = 4+6*(data-126), 0
	for _, digit := range []byte(text[2:header]) {
		data = data<<8 | int(digit)
	}
	return header, data
}

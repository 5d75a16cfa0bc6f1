// The message queue on net and encoding/json. Usage: mq PORT CACHE_SIZE
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"log"
	"math"
	"net"
	"os"
	"strconv"
	"sync"
	"unicode/utf8"
)

type object = map[string]any

type reply struct {
	Success bool   `json:"success"`
	Reason  string `json:"reason,omitempty"`
}

// A client's writes run in the background, in order, so that a slow reader holds up nobody else.
type client struct {
	conn    net.Conn
	flushed chan struct{} // closed when the latest write has ended
}

func (c *client) write(message any) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(message); err != nil {
		panic(err)
	}
	previous, done := c.flushed, make(chan struct{})
	c.flushed = done
	go func() {
		<-previous
		c.conn.Write(append(bytes.TrimSpace(line.Bytes()), "\r\n"...))
		close(done)
	}()
}

type topic struct {
	subscribers []*client
	cache       []object
	nextIndex   int64
}

func (t *topic) position(c *client) int {
	for i, subscriber := range t.subscribers {
		if subscriber == c {
			return i
		}
	}
	return -1
}

func (t *topic) subscribe(c *client, request object) {
	if t.position(c) < 0 {
		t.subscribers = append(t.subscribers, c)
	}
	if request["cache"] == false {
		return
	}
	lastSeen, given := integer(request["last_seen"])
	var kept []object
	for _, message := range t.cache {
		missed := !given || message["index"].(int64) > lastSeen
		if missed {
			c.write(message)
		}
		if !missed || message["delivery"] == "all" {
			kept = append(kept, message)
		}
	}
	t.cache = kept
}

func (t *topic) unsubscribe(c *client) {
	if i := t.position(c); i >= 0 {
		t.subscribers = append(t.subscribers[:i], t.subscribers[i+1:]...)
	}
}

func (t *topic) send(message object, cacheSize int) {
	index := t.nextIndex
	t.nextIndex++
	message["index"] = index
	if message["delivery"] == "one" && len(t.subscribers) > 0 {
		t.subscribers[int(index)%len(t.subscribers)].write(message)
		return
	}
	for _, subscriber := range t.subscribers {
		subscriber.write(message)
	}
	if message["cache"] != false {
		t.cache = append(t.cache, message)
	}
	if len(t.cache) > cacheSize {
		t.cache = t.cache[1:]
	}
}

func integer(value any) (int64, bool) {
	number, _ := value.(json.Number)
	result, err := number.Int64()
	return result, err == nil
}

func hasRightType(key string, value any) (ok bool) {
	switch key {
	case "last_seen":
		_, ok = integer(value)
	case "cache":
		_, ok = value.(bool)
	case "delivery":
		ok = value == "all" || value == "one"
	default:
		_, ok = value.(string)
	}
	return ok
}

// The keys of each command, and whether they are required.
var commands = map[string]map[string]bool{
	"subscribe":   {"command": true, "topic": true, "last_seen": false, "cache": false},
	"unsubscribe": {"command": true, "topic": true},
	"send":        {"command": true, "topic": true, "msg": true, "delivery": true, "cache": false},
}

func isValid(request object) bool {
	command, _ := request["command"].(string)
	keys, known := commands[command]
	for key, required := range keys {
		if required && request[key] == nil {
			return false
		}
	}
	for key, value := range request {
		if _, allowed := keys[key]; !allowed || !hasRightType(key, value) {
			return false
		}
	}
	return known
}

type queue struct {
	sync.Mutex
	cacheSize int
	topics    map[string]*topic
}

func (q *queue) handle(c *client, line []byte) reply {
	if !utf8.Valid(line) {
		return reply{Reason: "Could not decode input as UTF-8"}
	}
	if !json.Valid(line) {
		return reply{Reason: "Could not parse json"}
	}
	var request object
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	if decoder.Decode(&request) != nil || !isValid(request) {
		return reply{Reason: "Malformed json message"}
	}
	name := request["topic"].(string)
	if q.topics[name] == nil {
		q.topics[name] = &topic{}
	}
	switch request["command"] {
	case "subscribe":
		q.topics[name].subscribe(c, request)
	case "unsubscribe":
		q.topics[name].unsubscribe(c)
	default:
		q.topics[name].send(request, q.cacheSize)
	}
	return reply{Success: true}
}

func (q *queue) serve(conn net.Conn) {
	defer conn.Close()
	c := &client{conn: conn, flushed: make(chan struct{})}
	close(c.flushed)
	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, math.MaxInt)
	for lines.Scan() && string(lines.Bytes()) != "quit" {
		if len(lines.Bytes()) > 0 {
			q.Lock()
			c.write(q.handle(c, lines.Bytes()))
			q.Unlock()
		}
	}
	q.Lock()
	for _, t := range q.topics {
		t.unsubscribe(c)
	}
	q.Unlock()
	<-c.flushed
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: mq PORT CACHE_SIZE")
	}
	cacheSize, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	q := &queue{cacheSize: cacheSize, topics: map[string]*topic{}}
	for {
		conn, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		go q.serve(conn)
	}
}

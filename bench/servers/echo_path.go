// Answers each HTTP request with its path, and closes a connection that has been idle for 5 s.
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"time"
)

func main() {
	echo := func(response http.ResponseWriter, request *http.Request) { fmt.Fprintln(response, request.URL.Path) }
	server := http.Server{Addr: "127.0.0.1:" + os.Getenv("PORT"), Handler: http.HandlerFunc(echo), IdleTimeout: 5 * time.Second}
	log.Fatal(server.ListenAndServe())
}

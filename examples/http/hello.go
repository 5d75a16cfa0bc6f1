// A greeting from net/http, with every default left as it is.
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
)

func main() {
	greet := func(response http.ResponseWriter, _ *http.Request) {
		response.Header().Set("Content-Type", "text/plain")
		fmt.Fprintln(response, "hello")
	}
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(greet)))
}

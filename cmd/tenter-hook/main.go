// Command tenter-hook is what an agent program runs at each of its events.
package main

import (
	"os"

	"github.com/tenter/tenter/internal/client"
)

func main() { os.Exit(client.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

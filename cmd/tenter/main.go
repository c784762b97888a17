// Command tenter is Tenter's command line and its server.
package main

import (
	"os"

	"github.com/tenter/tenter/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

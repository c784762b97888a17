package shell

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
	"unicode/utf16"
)

const windowsShells Set = "powershell pwsh cmd"

// FromWindows rewrites a PowerShell or cmd line so that a bash parse keeps its paths.
func FromWindows(line string) string {
	return strings.NewReplacer(`\`, "/", "$env:TEMP", "/tmp", "$env:TMP", "/tmp", "%TEMP%", "/tmp", "%TMP%", "/tmp",
		"$env:USERPROFILE", "$HOME", "%USERPROFILE%", "$HOME", "`", `\`).Replace(line)
}

func (s *scope) windows(c *Command) string {
	for i := 0; i < len(c.Args); i++ {
		switch arg := strings.ToLower(c.Args[i]); {
		case Set("-e -ec -enc -encodedcommand").Has(arg) && i+1 < len(c.Args):
			return s.script(FromWindows(decodeCommand(c.Args[i+1])), c.Input)
		case Set("-f -file").Has(arg):
			return Unknown
		case Set("-executionpolicy -ep -windowstyle -workingdirectory").Has(arg):
			i++
		case !isFlag(arg) && !strings.HasPrefix(arg, "/"):
			return s.script(FromWindows(strings.Join(c.Args[i:], " ")), c.Input)
		}
	}
	return s.script(FromWindows(c.Input), "")
}

func decodeCommand(encoded string) string {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return Unknown
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

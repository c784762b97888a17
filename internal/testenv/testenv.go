// Package testenv is what tests of several packages share: assertions, and what they need of the machine.
package testenv

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// Lacks skips a test that needs what this machine does not have. In CI it fails the test.
func Lacks(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Eventually waits for something that happens in the background.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

// Marker returns a number of seconds to sleep that no other process has on its command line.
func Marker() string { return fmt.Sprintf("600.%d%d", os.Getpid(), time.Now().UnixNano()) }

// Processes lists those whose command line holds text. It needs /proc.
func Processes(text string) []string {
	var found []string
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if line, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline"); strings.Contains(string(line), text) {
			found = append(found, entry.Name())
		}
	}
	return found
}

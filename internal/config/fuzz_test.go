package config_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenter/tenter/internal/config"
)

// FuzzLoad reads the same bytes as every kind of file.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		rule("a"), manyRules(2), broken, "&a [*a]", `"": 1`, "A='1'\nexport B=\"2\" # c", "listen: ':1'\nsandbox: {idleSeconds: 1}",
		`{"name": "x", "type": "GlobalHook", "properties": {"eventType": "Stop", "hook": {"prompt": "\ud83d\ude00"}}}`,
		"kind: ExtendedAgent\nname: x\nspec:\n  hooks:\n    PostTool:\n    - &a {matcher: a.*, script: '#!/bin/sh'}\n    - <<: *a\n",
		"event_type: Stop\nhook: {command: x, sandbox: {read: [~/a], env: {A: 1}, memory: 1GB}}",
	} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		yaml, json := write(t, filepath.Join(dir, "f.yaml"), text), write(t, filepath.Join(dir, "f.json"), text)
		s := config.Load(config.Sources{Hooks: []string{yaml, json}, Settings: yaml, Env: yaml})
		if (len(s.Faults) > 0) != (len(s.Errors()) > 0) {
			t.Errorf("faults %q disagree with errors %v", s.Faults, s.Errors())
		}
		for _, finding := range s.Findings {
			if finding.Line < 1 || finding.Field == "" || finding.Fix == "" || strings.Contains(finding.String(), "\n") {
				t.Errorf("incomplete finding: %#v", finding)
			}
		}
		for _, h := range s.Hooks {
			if h.Name == "" || h.Moment == nil || h.Type == nil || h.Timeout <= 0 || h.Line < 1 {
				t.Errorf("incomplete hook: %+v", h)
			}
		}
	})
}

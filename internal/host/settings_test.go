package host_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tenter/tenter/internal/hook"
	"github.com/tenter/tenter/internal/host"
	"github.com/tenter/tenter/internal/host/adaptertest"
	"github.com/tenter/tenter/internal/testenv"
)

const program = "/opt/bin/tenter-hook"

var settingsFiles = map[string]string{"claude": ".claude/settings.json", "copilot": ".copilot/hooks/tenter.json"}

// entries counts the events of each host: Claude Code has two that no hook sees.
var entries = map[string]int{"claude": len(hook.Moments) + 2, "copilot": len(hook.Moments)}

func forEachAdapter(t *testing.T, test func(t *testing.T, a host.Adapter, m host.Machine, path string)) {
	for name, a := range adapters {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			test(t, a, adaptertest.Machine(home, program), filepath.Join(home, settingsFiles[name]))
		})
	}
}

func readSettings(t *testing.T, path string) hook.JSON {
	t.Helper()
	settings, err := hook.ParseObject([]byte(read(t, path)))
	must(t, err)
	return settings
}

func wantNoChange(t *testing.T, plan func(host.Machine) ([]host.Change, error), m host.Machine) {
	t.Helper()
	if changes, err := plan(m); err != nil || len(changes) > 0 {
		t.Errorf("want no change, got %d (%v)", len(changes), err)
	}
}

func TestInstallWritesAnEntryForEachEvent(t *testing.T) {
	want := map[string]map[string]hook.JSON{
		"claude": {
			"PreToolUse": `[{"hooks":[{"type":"command","command":"TENTER_HOME='/a b' /opt/bin/tenter-hook claude PreToolUse",` +
				`"timeout":660,"onFailure":"block"}]}]`,
			"Stop": `[{"hooks":[{"type":"command","command":"TENTER_HOME='/a b' /opt/bin/tenter-hook claude Stop","timeout":660}]}]`,
		},
		"copilot": {
			"agentStop": `[{"type":"command","bash":"TENTER_HOME='/a b' /opt/bin/tenter-hook copilot agentStop","timeoutSec":660}]`,
		},
	}
	forEachAdapter(t, func(t *testing.T, a host.Adapter, m host.Machine, path string) {
		m.Env = []string{"TENTER_HOME=/a b"}
		adaptertest.Apply(t, a.Install, m)
		hooks := readSettings(t, path).Get("hooks").Map()
		moments := map[*hook.Moment]bool{}
		for event := range hooks {
			if resident, ok := a.(host.Resident); !ok || !resident.Owns(event) {
				moments[a.Moment(event)] = true
			}
		}
		if len(moments) != len(hook.Moments) || moments[nil] {
			t.Errorf("the events do not stand for the eight moments: %s", read(t, path))
		}
		for event, list := range want[a.Name()] {
			if !list.Equal(hook.JSON(hooks[event].Raw)) {
				t.Errorf("%s is %s, want %s", event, hooks[event].Raw, list)
			}
		}
	})
}

func TestUninstallGivesBackTheSameBytes(t *testing.T) {
	const others = `{
    "z": 12345678901234567890,
    "hooks": {
        "Stop": [ {"matcher": "", "hooks": [{"type": "command", "command": "say \u0064one"}]} ],
        "agentStop": [{"bash": "tenter-hook-fan copilot agentStop"}],
        "Notification": []
    },
    "a":   {"hooks": 1}
}`
	for name, original := range map[string]string{
		"empty object": "{}\n",
		"one line":     `{"model":"opus"}`,
		"other hooks":  others,
		"tabs":         "\n{\n\t\"model\": \"opus\"\n}\n\n",
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(others, "\n", "\r\n") + "\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			forEachAdapter(t, func(t *testing.T, a host.Adapter, m host.Machine, path string) {
				adaptertest.WriteFile(t, path, original)
				wantNoChange(t, a.Uninstall, m)
				adaptertest.Apply(t, a.Install, m)
				wantNoChange(t, a.Install, m)
				installed := string(readSettings(t, path))
				if n := strings.Count(installed, program); n != entries[a.Name()] {
					t.Errorf("there are %d entries in %s", n, installed)
				}
				if strings.Contains(original, "\r") && strings.Count(installed, "\r\n") != strings.Count(installed, "\n") {
					t.Errorf("the line endings are mixed: %q", installed)
				}
				adaptertest.Apply(t, a.Uninstall, m)
				if diff := cmp.Diff(original, read(t, path)); diff != "" {
					t.Error(diff)
				}
			})
		})
	}
}

func TestInstallFollowsTheFilesIndentation(t *testing.T) {
	home := t.TempDir()
	path := filepath.Join(home, settingsFiles["copilot"])
	adaptertest.WriteFile(t, path, "{\n\t\"version\": 1\n}\n")
	adaptertest.Apply(t, adapters["copilot"].Install, adaptertest.Machine(home, program))
	want := "{\n\t\"version\": 1,\n\t\"hooks\": {\n\t\t\"sessionStart\": [\n\t\t\t{\n\t\t\t\t\"type\": \"command\",\n"
	if got := read(t, path); !strings.HasPrefix(got, want) || !strings.HasSuffix(got, "\n\t\t\t}\n\t\t]\n\t}\n}\n") {
		t.Errorf("the file holds:\n%s", got)
	}
}

func TestUninstallRemovesAFileThatInstallMade(t *testing.T) {
	forEachAdapter(t, func(t *testing.T, a host.Adapter, m host.Machine, path string) {
		wantNoChange(t, a.Uninstall, m)
		adaptertest.Apply(t, a.Install, m)
		adaptertest.Apply(t, a.Uninstall, m)
		if _, err := os.Stat(path); err == nil {
			t.Errorf("the file remains: %s", read(t, path))
		}
	})
}

func TestInstallTakesAnEmptyFile(t *testing.T) {
	forEachAdapter(t, func(t *testing.T, a host.Adapter, m host.Machine, path string) {
		for _, empty := range []string{"", " \n", "\ufeff"} {
			adaptertest.WriteFile(t, path, empty)
			wantNoChange(t, a.Uninstall, m)
			adaptertest.Apply(t, a.Install, m)
			if n := len(readSettings(t, path).Get("hooks").Map()); n != entries[a.Name()] {
				t.Errorf("%q became a file with %d events", empty, n)
			}
		}
	})
}

func TestInstallReplacesEntriesAtAnotherPath(t *testing.T) {
	forEachAdapter(t, func(t *testing.T, a host.Adapter, m host.Machine, path string) {
		adaptertest.Apply(t, a.Install, m)
		want, earlier := read(t, path), m
		earlier.Program, earlier.Env = "/it's old/tenter-hook", []string{"TENTER_HOME=/old"}
		adaptertest.Apply(t, a.Install, earlier)
		adaptertest.Apply(t, a.Install, m)
		if diff := cmp.Diff(want, read(t, path)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestUninstallLeavesAHookThatSharesTentersGroup(t *testing.T) {
	home := t.TempDir()
	path := filepath.Join(home, settingsFiles["claude"])
	adaptertest.WriteFile(t, path, `{"hooks":{"Stop":[{"hooks":[{"command":"tenter-hook claude Stop"}, {"command":"mine"}]}]}}`)
	adaptertest.Apply(t, adapters["claude"].Uninstall, adaptertest.Machine(home, program))
	if got := read(t, path); got != `{"hooks":{"Stop":[{"hooks":[{"command":"mine"}]}]}}` {
		t.Errorf("the file holds %s", got)
	}
}

func TestInstallRefusesSettingsThatItCannotUse(t *testing.T) {
	forEachAdapter(t, func(t *testing.T, a host.Adapter, m host.Machine, path string) {
		for content, cause := range map[string]string{
			`{"a": 1`:                  "truncated",
			"// note\n{}":              "malformed",
			`{"hooks":{},"hooks":{}}`:  "duplicate",
			`[]`:                       "not an object",
			`{"hooks": []}`:            `"hooks" must be an object`,
			`{"disableAllHooks":true}`: "disableAllHooks",
			`{"hooks": {"Stop": {}, "agentStop": 1}}`: `Stop" must be a list`,
		} {
			adaptertest.WriteFile(t, path, content)
			changes, err := a.Install(m)
			testenv.WantError(t, err, path, cause)
			if len(changes) > 0 {
				t.Errorf("%s would be changed", content)
			}
		}
	})
}

func TestInstallHonoursTheHostsOwnVariable(t *testing.T) {
	r := host.Request{Env: map[string]string{"CLAUDE_CONFIG_DIR": t.TempDir(), "COPILOT_HOME": t.TempDir()}}
	for name, want := range map[string]string{
		"claude":  filepath.Join(r.Env["CLAUDE_CONFIG_DIR"], "settings.json"),
		"copilot": filepath.Join(r.Env["COPILOT_HOME"], "hooks", "tenter.json"),
	} {
		changes, err := adapters[name].Install(host.Machine{Getenv: r.Getenv, Program: program})
		if err != nil || len(changes) != 1 || changes[0].Path != want {
			t.Errorf("want one change to %s, got %d (%v)", want, len(changes), err)
		}
		_, err = adapters[name].Install(adaptertest.Machine("", program))
		testenv.WantError(t, err, "HOME")
	}
}

func TestHostIsPresentByItsFolderOrItsProgram(t *testing.T) {
	forEachAdapter(t, func(t *testing.T, a host.Adapter, m host.Machine, path string) {
		if a.Present(m) {
			t.Error("present on an empty machine")
		}
		adaptertest.WriteFile(t, path, "")
		r := host.Request{Env: map[string]string{"PATH": t.TempDir()}}
		must(t, os.WriteFile(filepath.Join(r.Env["PATH"], a.Name()), nil, 0o700))
		if byFolder, byProgram := a.Present(m), a.Present(host.Machine{Getenv: r.Getenv}); !byFolder || !byProgram {
			t.Errorf("present by its folder: %v, by its program: %v", byFolder, byProgram)
		}
	})
}

package app

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/tenter/tenter/internal/engine"
	rules "github.com/tenter/tenter/internal/guard"
	"github.com/tenter/tenter/internal/handler/guard"
	"github.com/tenter/tenter/internal/hook"
)

func guardHandler(h *hook.Hook, l *loaded) engine.Handler {
	return guard.New(h, func() rules.Own { return l.app.guarded(l) })
}

// guarded lists what an agent must leave alone, each also where its links lead.
func (a *App) guarded(l *loaded) rules.Own {
	own := rules.Own{Home: a.dirs.User, Folders: []string{a.dirs.Config, a.dirs.Data, a.dirs.Hooks()}}
	own.Secrets = []string{a.dirs.Variables(), a.dirs.In("admin-token"), a.dirs.In(keptFolder)}
	own.Files = append(slices.Clone(l.Files), a.dirs.Settings())
	for _, path := range a.own {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			own.HookFolders = append(own.HookFolders, path)
		} else {
			own.Files = append(own.Files, path)
		}
	}
	if program, err := os.Executable(); err == nil {
		own.Files = append(own.Files, filepath.Join(filepath.Dir(program), "tenter"), filepath.Join(filepath.Dir(program), "tenter-hook"))
	}
	for _, paths := range []*[]string{&own.Folders, &own.Secrets, &own.Files, &own.HookFolders} {
		*paths = withTargets(*paths)
	}
	return own
}

func withTargets(paths []string) (all []string) {
	for _, path := range paths {
		if path, err := filepath.Abs(path); err == nil {
			all = append(all, path)
			if target, err := filepath.EvalSymlinks(path); err == nil {
				all = append(all, target)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

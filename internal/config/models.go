package config

import "github.com/tenter/tenter/internal/hook"

func (snap *Snapshot) checkModel(h *hook.Hook) {
	if h.Type == hook.TypePrompt {
		snap.warn(h, "model", "no model is configured, so this prompt hook fails whenever it runs",
			"Write it as a rule or a command, or set enabled: false.")
	}
}

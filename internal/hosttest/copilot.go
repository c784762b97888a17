package hosttest

const (
	copilotModel = "scripted"
	// copilotPatchModel is a model to which Copilot offers apply_patch in place of create and edit.
	copilotPatchModel = "gpt-5.4"
)

// ApplyPatch calls Copilot's freeform edit tool. With it in the script, the run
// uses a model that has neither Write nor Edit.
func ApplyPatch(patch string) Call {
	return Call{"apply_patch", patch}
}

type copilot struct{}

func (copilot) Bash(command string) Call {
	return Call{"bash", object{"command": command, "description": "Run a command"}}
}

func (copilot) Read(path string) Call {
	return Call{"view", object{"path": path}}
}

func (copilot) Write(path, content string) Call {
	return Call{"create", object{"path": path, "file_text": content}}
}

func (copilot) Edit(path, oldText, newText string) Call {
	return Call{"edit", object{"path": path, "old_str": oldText, "new_str": newText}}
}

func (copilot) Subagent(prompt string) Call {
	return Call{"task", object{
		"description": "Delegate", "prompt": prompt + "\n" + subagentMarker,
		"agent_type": "general-purpose", "name": "delegate", "mode": "sync",
	}}
}

func (copilot) args(o Options) []string {
	args := []string{"-p", o.Prompt}
	if !o.Permissions.AllowNothing {
		args = append(args, "--allow-all-tools")
	}
	for _, command := range o.Permissions.DenyShell {
		args = append(args, "--deny-tool=shell("+command+":*)")
	}
	return args
}

func copilotModelFor(m *Model) (model, api string) {
	if m.hasFreeformCall() {
		return copilotPatchModel, "responses"
	}
	return copilotModel, "completions"
}

func (copilot) env(o Options, cacheDir string) []string {
	model, api := copilotModelFor(o.Model)
	return []string{
		"COPILOT_OFFLINE=true",
		"COPILOT_AUTO_UPDATE=false",
		"COPILOT_MODEL=" + model,
		"COPILOT_PROVIDER_WIRE_API=" + api,
		"COPILOT_PROVIDER_BASE_URL=" + o.Model.server.URL + "/v1",
		"COPILOT_PROVIDER_API_KEY=dummy",
		// Unpacking itself into each new home would double the time of a run.
		"COPILOT_PKG_CACHE_HOME=" + cacheDir,
	}
}

package hosttest

const claudeModel = "claude-sonnet-4-5"

// claudeTools are the tools allowed by default. They are listed because
// Claude refuses to bypass permissions when it runs as root.
const claudeTools = "Bash,Read,Write,Edit,NotebookEdit,Glob,Grep,Agent"

type claude struct{}

func (claude) Bash(command string) Call {
	return Call{"Bash", object{"command": command}}
}

func (claude) Read(path string) Call {
	return Call{"Read", object{"file_path": path}}
}

func (claude) Write(path, content string) Call {
	return Call{"Write", object{"file_path": path, "content": content}}
}

func (claude) Edit(path, oldText, newText string) Call {
	return Call{"Edit", object{"file_path": path, "old_string": oldText, "new_string": newText}}
}

func (claude) Subagent(prompt string) Call {
	return Call{"Agent", object{
		"description": "Delegate", "prompt": prompt + "\n" + subagentMarker,
		"subagent_type": "general-purpose", "run_in_background": false,
	}}
}

func (claude) args(o Options) []string {
	args := []string{"-p", o.Prompt, "--model", claudeModel, "--permission-mode", "default"}
	if !o.Permissions.AllowNothing {
		args = append(args, "--allowedTools="+claudeTools)
	}
	for _, command := range o.Permissions.DenyShell {
		args = append(args, "--disallowedTools=Bash("+command+":*)")
	}
	return args
}

func (claude) env(o Options, _ string) []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + o.Model.server.URL,
		"ANTHROPIC_API_KEY=dummy",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"CLAUDE_CODE_MAX_RETRIES=0",
		"DISABLE_AUTOUPDATER=1",
		"DISABLE_TELEMETRY=1",
	}
}

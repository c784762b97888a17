package hook

// Work is what a hook did on the way to its answer. It is kept when the hook fails too.
type Work struct {
	// Model is the one that was asked, ModelCalls times and for ModelMS in all.
	Model        string  `json:"model,omitzero"`
	ModelCalls   int     `json:"modelCalls,omitzero"`
	ModelMS      float64 `json:"modelMs,omitzero"`
	InputTokens  int64   `json:"inputTokens,omitzero"`
	OutputTokens int64   `json:"outputTokens,omitzero"`
	Steps        []Step  `json:"steps,omitempty"`
}

// Step is one step of a workflow, or one use of a tool by a model that judges.
type Step struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	// Note says how it went, in Tenter's words and with none of the data that it handled.
	Note  string  `json:"note,omitzero"`
	Error string  `json:"error,omitzero"`
	MS    float64 `json:"ms"`
}

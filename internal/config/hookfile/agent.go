package hookfile

// Agent is a custom agent, as `tenter run` needs it.
type Agent struct {
	Name, File string
	Line       int
}

func readAgent(path string, e envelope) *Agent {
	return &Agent{Name: e.name.Peek(), File: path, Line: e.name.Line}
}

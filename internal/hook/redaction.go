package hook

// Redaction is what a redact hook, or a workflow's redact step, looks for and does.
type Redaction struct {
	Categories []string
	Patterns   []NamedPattern
	// Asterisks masks with one for each character, in place of a label.
	Asterisks bool
	// Block refuses the event in place of masking.
	Block bool
	// KeepTestValues leaves the values alone that are published for tests and examples.
	KeepTestValues bool
	// Connection leads to Azure Language, which then looks too. Language is that of the text.
	Connection, Language string
}

// NamedPattern is a user's own kind of sensitive text.
type NamedPattern struct {
	Name string
	// FindAll returns the bounds of each match and its groups, as a regular expression does.
	FindAll func(text string, most int) [][]int
}

// Package detect is what the finders of sensitive text have in common. They are
// its subpackages: secret, and personal.
package detect

// Span is one sensitive value in a text.
type Span struct {
	// Start and End are byte offsets, and cover the value alone, not the name before it.
	Start, End int
	// Kind says what it is, in lower case with dashes: card, or github-pat.
	Kind string
	// TestValue marks one that its issuer publishes for tests and examples.
	TestValue bool
}

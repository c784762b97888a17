package hook

// TypeGuard stops destructive commands, and changes to Tenter itself.
var TypeGuard = &Type{Name: "guard"}

// Guard is what a guard hook changes of the built-in rules.
type Guard struct {
	// Rules apply in order. One whose ID names a rule or a pack changes it; any other is new.
	Rules []GuardRule
	// Disposable holds patterns for the names of more build folders and files.
	Disposable []string
}

// GuardRule says which commands to stop, and why. Empty fields change nothing.
type GuardRule struct {
	ID string
	// Verdict is Allow for a rule that is switched off.
	Verdict       Verdict
	Reason, Safer string
	// Match and Unless hold patterns of commands.
	Match, Unless []string
}

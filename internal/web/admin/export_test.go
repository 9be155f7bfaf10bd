package admin

// Patterns lists the routes that need a role.
func Patterns() (patterns []string) {
	for _, r := range routes {
		if r.access < public {
			patterns = append(patterns, r.pattern)
		}
	}
	return patterns
}

// TroubleCodes says of each code whether it is critical.
func TroubleCodes() map[string]bool {
	codes := map[string]bool{}
	for code, wording := range wordings {
		codes[code] = wording.critical
	}
	return codes
}

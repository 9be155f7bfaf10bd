package admin

import "github.com/shortwire-sms/shortwire/internal/web/view"

// OpenAPI returns the port's document.
func OpenAPI() ([]byte, error) {
	document, err := apiDocument()
	if err != nil {
		return nil, err
	}
	return view.JSON(document)
}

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

// Package priority orders work by class without starving the lower classes.
package priority

import "github.com/shortwire-sms/shortwire/internal/model"

// Patience is how many turns a waiting class gives up before it gets one, so
// each lower class keeps about a twentieth.
const Patience = 19

// Picker chooses which class goes next. The zero value is ready.
type Picker struct {
	passedOver [model.ClassCount]int
}

// Next returns the class whose turn it is, among those that wait.
func (p *Picker) Next(waiting [model.ClassCount]bool) (model.Class, bool) {
	next := -1
	for class, waits := range waiting {
		switch {
		case !waits:
			p.passedOver[class] = 0
		case next < 0 || p.passedOver[class] >= Patience && p.passedOver[class] > p.passedOver[next]:
			next = class
		}
	}
	if next < 0 {
		return 0, false
	}
	for class, waits := range waiting {
		if waits && class > next {
			p.passedOver[class]++
		}
	}
	p.passedOver[next] = 0
	return model.Class(next), true
}

package dispatch

// Outlook returns the weight of each channel that could carry a queue now. It is 0
// for those outside the tier that a run would serve.
func (d *Dispatcher[W, L]) Outlook(key *Key) map[string]int {
	tiers, _ := d.tiers(key.Route, key.Zone)
	weights := map[string]int{}
	for _, tier := range tiers {
		for _, c := range d.upIn(nil, tier, key) {
			weights[c.channel] = 0
		}
	}
	for _, c := range d.bestTier(nil, tiers, key) {
		weights[c.channel] = c.weight
	}
	return weights
}

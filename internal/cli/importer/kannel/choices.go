package kannel

import "slices"

// choices returns the channels that a request's smsc may choose, and gives them the labels that lead to them as aliases.
func (c *conversion) choices() (channels []string) {
	var labels []string
	for _, l := range c.links {
		labels = slices.Concat(labels, []string{l.id}, l.rules.allowed.names, l.rules.preferred.names, l.rules.denied.names)
	}
	slices.Sort(labels)
	for _, label := range slices.Compact(labels) {
		target, others := c.chosenBy(label)
		if target == nil {
			continue
		}
		if label != target.Name {
			if slices.ContainsFunc(c.links, func(l *link) bool { return l.Name == label }) {
				target.group.Head.Note("smsc=%s led here, but that is another channel's name; requests must say smsc=%s", label, target.Name)
			} else {
				target.Aliases = append(target.Aliases, label)
			}
		}
		if others {
			target.group.Head.Note("smsc=%s now means this link alone, and waits while it is down; leave smsc out to share and fail over", label)
		}
		if hasPrefixes(target.rules.numbers.sets()) {
			target.group.Head.Note("a request that chooses it with smsc is not held to its prefixes")
		}
		channels = append(channels, target.Name)
	}
	slices.Sort(channels)
	return slices.Compact(channels)
}

// chosenBy returns the link that a label stands for, if any, and whether Kannel would use others too.
func (c *conversion) chosenBy(label string) (target *link, others bool) {
	candidates := slices.DeleteFunc(slices.Clone(c.links), func(l *link) bool { return !l.rules.admits(label) })
	if label == "" || len(candidates) == 0 {
		return nil, false
	}
	byNumber := slices.ContainsFunc(candidates, func(l *link) bool { return hasPrefixes(l.rules.sets()) })
	deniedSomewhere := slices.ContainsFunc(c.links, func(l *link) bool { return l.rules.denied.has(label) })
	for _, fits := range []func(l *link) bool{
		func(l *link) bool { return l.rules.preferred.has(label) && l.id == label },
		func(l *link) bool { return l.rules.preferred.has(label) },
		func(l *link) bool { return l.rules.allowed.has(label) && l.id == label },
		func(l *link) bool { return l.rules.allowed.has(label) },
		// Where Kannel picks any link, the one that was asked for is as good as another.
		func(l *link) bool { return l.id == label && (deniedSomewhere || !byNumber) },
		func(*link) bool { return deniedSomewhere },
	} {
		if i := slices.IndexFunc(candidates, fits); i >= 0 {
			return candidates[i], len(candidates) > 1
		}
	}
	return nil, false
}

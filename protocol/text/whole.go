package text

// Whole codes content as a GSM network would, in one segment however many parts it needs.
func Whole(c Content) (Segment, error) {
	profile := Standard
	profile.Method = Payload
	segments, err := Split(nil, c, profile, 0)
	if err != nil {
		return Segment{}, err
	}
	return segments[0], nil
}

package committer

// Tenant returns the id of the tenant whose message it is, or nothing for an event.
// It reads the committer's record, so it may be called only within Sender.Send.
func (d *Delivery) Tenant() string {
	if d.Event != nil {
		return ""
	}
	return d.record.Message.Tenant
}

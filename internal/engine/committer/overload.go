package committer

import (
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Each class is refused to everyone when the free space is under its percentage of the disk's reserve.
var diskPercent = [model.ClassCount]uint64{model.OTP: 100, model.Transactional: 150, model.Marketing: 200}

const (
	// diskSharedPercent of the reserve is the free space below which tenants are held to shares of the disk.
	diskSharedPercent = 300
	// A tenant with fewer records than this has not filled any disk.
	diskFreeRecords = 10_000
	// A share that one tenant has taken cannot be taken back, so others get theirs on top.
	// From this percentage of the limit, a share is only an equal part of it.
	equalSharesPercent = 150
)

var (
	errQueueFull = &message.Refusal{Why: protocol.QueueFull, Code: "queue_full",
		Detail: "the tenant has its share of the messages and events that may wait; try again later"}
	errDiskFull = &message.Refusal{Why: protocol.Unavailable, Code: "disk_full",
		Detail: "the gateway is short of disk space; try again later"}
)

// Refusal returns a retryable refusal when no more of a class is to be accepted from a tenant.
func (m *Monitor) Refusal(tenant string, class model.Class) *message.Refusal {
	switch cfg := m.config.Load(); {
	case m.overQueueShare(cfg, tenant, class):
		return errQueueFull
	case m.lacksDisk(diskPercent[class]), m.overDiskShare(cfg, tenant, class):
		return errDiskFull
	}
	return nil
}

// Refuse is Refusal for a real request. It counts the refusal in the bound's metrics, under the tenant's name.
func (m *Monitor) Refuse(tenant string, class model.Class) *message.Refusal {
	refusal := m.Refusal(tenant, class)
	switch refusal {
	case errQueueFull:
		m.waitingBound.Refuse(m.tenantName(tenant))
	case errDiskFull:
		m.diskBound.Refuse(m.tenantName(tenant))
	}
	return refusal
}

// Overloaded is the Refusal of the tenant that has most waiting.
func (m *Monitor) Overloaded(class model.Class) *message.Refusal {
	return m.Refusal(m.backlog.largest(), class)
}

func (m *Monitor) overQueueShare(cfg *model.Config, tenant string, class model.Class) bool {
	limit := cfg.Overload.MaxQueued
	room := limit/100*sharePercent[class] + (limit%100*sharePercent[class]+99)/100
	if limit == 0 || m.backlog.total.Load() < room {
		return false
	}
	s := m.backlog.shareUseOf(tenant, class, (*tenantLoad).waiting)
	return s.level >= room || s.total*100/equalSharesPercent >= limit && s.own*int64(len(cfg.Tenants)) >= room
}

// overDiskShare refuses the tenant that has most first, and those with less as the free space falls to the reserve.
func (m *Monitor) overDiskShare(cfg *model.Config, tenant string, class model.Class) bool {
	if !m.lacksDisk(diskSharedPercent) {
		return false
	}
	s := m.backlog.shareUseOf(tenant, class, (*tenantLoad).onDisk)
	left := (float64(m.free.Load())/float64(cfg.Overload.MinFreeDisk)*100 - 100) / (diskSharedPercent - 100)
	return s.own >= diskFreeRecords && s.own*int64(len(cfg.Tenants)) > s.total && float64(s.level) >= float64(s.total)*left
}

// lacksDisk reports whether the free space is under a percentage of the reserve.
func (m *Monitor) lacksDisk(percent uint64) bool {
	return m.free.Load() < uint64(m.config.Load().Overload.MinFreeDisk)/100*percent
}

// diskUse gives the bytes by which the free space has fallen into the part that is shared, and that part's size.
func (m *Monitor) diskUse() (used, limit int64) {
	reserve := uint64(m.config.Load().Overload.MinFreeDisk)
	shared := reserve / 100 * diskSharedPercent
	return int64(shared - min(m.free.Load(), shared)), int64(max(shared, reserve) - reserve)
}

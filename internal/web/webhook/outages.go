package webhook

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	// An endpoint is down after this many failures in a row.
	failuresForOutage = 16
	probeEvery        = time.Second
	// maxEndpoints bounds what one tenant's failures take of memory.
	maxEndpoints = 256
)

// endpoint is a host, or one path on it. A host fails by not answering, and a path by its answers.
type endpoint struct{ host, path string }

func endpointsOf(uri *fasthttp.URI) (host, path endpoint) {
	host = endpoint{host: string(uri.Scheme()) + "://" + string(uri.Host())}
	return host, endpoint{host.host, string(uri.Path())}
}

type outage struct {
	failures int
	cause    string
	// New events and old ones probe apart, so that events that the endpoint always refuses cannot keep it down.
	nextProbe, nextProbeByRetry time.Time
}

// outages holds one tenant's endpoints whose last call failed. It is safe for concurrent use.
type outages struct {
	// some spares a healthy tenant's calls the lock.
	some    atomic.Bool
	mu      sync.Mutex
	failing map[endpoint]*outage
}

// cause says why a URL is not to be called now. It is empty for one that is up, and for a probe.
func (o *outages) cause(uri *fasthttp.URI, retry bool, now time.Time) string {
	if !o.some.Load() {
		return ""
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	host, path := endpointsOf(uri)
	for _, down := range []*outage{o.failing[host], o.failing[path]} {
		if down == nil || down.failures < failuresForOutage {
			continue
		}
		next := &down.nextProbe
		if retry {
			next = &down.nextProbeByRetry
		}
		if now.Before(*next) {
			return down.cause
		}
		*next = now.Add(probeEvery)
	}
	return ""
}

func (o *outages) noteSuccess(uri *fasthttp.URI) {
	if !o.some.Load() {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	host, path := endpointsOf(uri)
	delete(o.failing, host)
	delete(o.failing, path)
	o.some.Store(len(o.failing) > 0)
}

// noteFailure does not count an answer that refuses the same event again, which may be the event's fault.
func (o *outages) noteFailure(uri *fasthttp.URI, cause string, answered, retry bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	failed, path := endpointsOf(uri)
	if answered {
		delete(o.failing, failed)
		failed = path
	}
	down := o.failing[failed]
	if down == nil {
		if o.failing == nil || len(o.failing) >= maxEndpoints {
			o.failing = map[endpoint]*outage{}
		}
		down = new(outage)
		o.failing[failed] = down
		o.some.Store(true)
	}
	if down.cause = cause; !answered || !retry {
		down.failures++
	}
}

package ledger

import "time"

const (
	// Bulk is paced while this much is under way. Past the upper bound the carriers
	// set the rate, and waiting would not keep anything off the disk.
	crowded, backedUp = 1024, 8192
	// After a round of bulk, the next waits for answerGrace, and for answerCost
	// more with each answer that comes meanwhile.
	answerGrace = 2 * time.Millisecond
	answerCost  = 10 * time.Microsecond
	// Pacing never holds a job longer than this.
	bulkPatience = 250 * time.Millisecond
)

// pace holds bulk back for as long as the machine is busy finishing earlier work.
// A message that finds a link with credit, and whose receipt is read at once, costs
// less than one that waits on disk. So taking less at a time gets more through.
type pace struct {
	until time.Time
	// lastBulk has the ends of the last rounds of bulk, oldest first.
	lastBulk [3]time.Time
}

// note is told of each round as it ends.
func (p *pace) note(tookBulk bool, answers int) {
	if tookBulk {
		now := time.Now()
		p.until, p.lastBulk = now.Add(answerGrace), [...]time.Time{p.lastBulk[1], p.lastBulk[2], now}
	}
	p.until = p.until.Add(time.Duration(answers) * answerCost)
}

// delay says how much longer bulk that came at since is to wait.
func (p *pace) delay(underWay int64, since, now time.Time) time.Duration {
	if underWay < crowded || underWay >= backedUp {
		return 0
	}
	return min(p.until.Sub(now), since.Add(bulkPatience).Sub(now))
}

// bulkKeepsComing reports whether several rounds have taken bulk just now.
func (p *pace) bulkKeepsComing(now time.Time) bool { return now.Sub(p.lastBulk[0]) < gatherFor }

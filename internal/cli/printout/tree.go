package printout

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/shortwire-sms/shortwire/actors/status"
)

// Tree draws an actor and those below it. offset is how many of its children the page skips.
func Tree(top *status.Node, offset int, now time.Time) string {
	var table Table
	drawActor(&table, top, "", "", offset, now)
	return table.String()
}

func drawActor(table *Table, n *status.Node, branch, trunk string, offset int, now time.Time) {
	table.Row(branch+n.Name, n.Kind, n.State, strings.Join(details(n, now), ", "))
	next := offset + len(n.Children)
	for i := range n.Children {
		branch, below := "├─ ", "│  "
		if i == len(n.Children)-1 && next >= n.ChildTotal {
			branch, below = "└─ ", "   "
		}
		drawActor(table, &n.Children[i], trunk+branch, trunk+below, 0, now)
	}
	if next < n.ChildTotal {
		table.Row(fmt.Sprintf("%s└─ %d more", trunk, n.ChildTotal-next), "", "", nextPage(n.Path, next))
	}
}

func nextPage(path string, offset int) string {
	command := strings.TrimSpace("see tree " + path)
	if offset > 0 {
		command += fmt.Sprintf(" --offset %d", offset)
	}
	return command
}

func details(n *status.Node, now time.Time) (list []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			list = append(list, fmt.Sprintf(format, args...))
		}
	}
	for _, word := range []string{n.Direction, n.Protocol, n.Peer, n.Mode} {
		add(word != "", "%s", word)
	}
	if n.Window != nil {
		add(true, "window %d/%d", n.Window.Used, n.Window.Size)
	}
	waiting := n.Mailbox.Control + n.Mailbox.OTP + n.Mailbox.Transactional + n.Mailbox.Marketing
	busy := now.Sub(n.BusySince).Truncate(time.Second)
	add(waiting > 0, "mailbox %d", waiting)
	add(!n.BusySince.IsZero() && busy > 0, "busy for %s", busy)
	add(n.Breaker != "", "breaker %s", n.Breaker)
	add(n.Rate > 0, "%s parts/s allowed", humanize.FtoaWithDigits(n.Rate, 4))
	add(n.Restarts > 0, "%s", Count(n.Restarts, "restart"))
	add(n.NextRetry.After(now), "retry in %s", n.NextRetry.Sub(now).Round(100*time.Millisecond))
	add(n.LastError != "", "last error: %s", n.LastError)
	return list
}

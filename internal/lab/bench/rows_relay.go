package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
)

// relayRow is CMPP 3.0 in and SMPP out, with every receipt returned.
const relayRow = "relay"

func init() {
	register(10, row{name: relayRow, noSlowerThan: lateRow, rival: true, run: loadRow(setup{}, LoadOptions{})})
	register(30, dialectRows()...)
	// These count parts: three to a long message.
	register(40,
		row{name: "text/long", run: loadRow(setup{}, LoadOptions{Text: strings.Repeat(defaultText, 6)})},
		row{name: "text/chinese", run: loadRow(setup{}, LoadOptions{Text: chineseText})},
		row{name: "text/long-chinese", run: loadRow(setup{}, LoadOptions{Text: strings.Repeat(chineseText, 6)})},
	)
}

const chineseText = "【示例】您的订单20481已经发货，预计周四送达，请留意查收。"

// dialectRows change one side of the relay at a time, and end with a comparison.
func dialectRows() []row {
	var rivals []row
	for _, dialect := range dialects.All() {
		name := dialect.Name()
		// A family's own name only stands for whichever version the peer speaks.
		if slices.ContainsFunc(dialects.All(), func(d protocol.Dialect) bool { return d.Family() == name && d.Name() != name }) {
			continue
		}
		rivals = append(rivals,
			row{name: "dialect/" + name + "-in", run: loadRow(setup{in: name}, LoadOptions{})},
			row{name: "dialect/" + name + "-out", run: loadRow(setup{out: name}, LoadOptions{})},
		)
	}
	return []row{{name: "dialect", run: func(ctx context.Context, s *suite) (measurement, error) {
		found, err := s.inTurns(ctx, rivals...)
		if err != nil {
			return measurement{}, err
		}
		slowest := 0
		for i, m := range found {
			s.print(ctx, rivals[i], m)
			if m.rate < found[slowest].rate {
				slowest = i
			}
		}
		return measurement{goals: []goal{share(rivals[slowest].name, found[slowest].rate, "the fastest", fastest(found).rate, 70)}}, nil
	}}}
}

// share is the goal that one rate is at least a percentage of another.
func share(name string, rate float64, otherName string, other, percent float64) goal {
	got := 100 * rate / other
	return goal{fmt.Sprintf("%s at %.0f%% of %s", name, got, otherName), fmt.Sprintf("at least %g%%", percent), got >= percent}
}

package pgstore

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/storetest"
	"github.com/shortwire-sms/shortwire/protocol"
)

func TestAnOperatorReadsMessagesWithSQL(t *testing.T) {
	t.Parallel()
	s := open(t, postgres.Database(t))
	row := func(id protocol.ID, columns string) string {
		return value[string](t, s, `SELECT array_to_string(ARRAY[`+columns+`], '|', '-') FROM messages WHERE number = number_of($1)`, id.String())
	}
	batch := created(base, 3, inFlight)
	batch.Changes[0].Message.Content.Body, batch.Changes[0].Message.Reference = "你好", "order-7"
	batch.Changes[1].Message.Ephemeral, batch.Changes[2].Message.Content.Binary = true, true
	write(t, s, batch)
	const progress = `stage, status, reason, channel, carrier_id, (done - created)::text`
	require.Equal(t, base.String()+"|acme|transactional|10690001|"+batch.Changes[0].Message.To+"|你好|1|order-7|-|false|1800000000.250000",
		row(base, `id, tenant, class, sender, recipient, text, parts::text, reference, campaign, inbound::text, extract(epoch FROM created)::text`))
	require.Equal(t, "in flight|queued|-|-|-|-", row(base, progress))
	require.Equal(t, "-", row(base+1, `text`))
	require.Equal(t, "-", row(base+2, `text`))
	require.False(t, value[bool](t, s, `SELECT position('你好'::bytea IN rest) > 0 FROM bodies WHERE id = $1`, column(base)), "the text is stored twice")

	batch = moved(read(t, s, base), storetest.Timed(5))
	storetest.Accept(batch.Changes[0].Message, 0xabc)
	write(t, s, batch)
	require.Equal(t, "waiting|sent|-|up|abc|-", row(base, progress))

	batch = moved(read(t, s, base, base+1), archived)
	for _, c := range batch.Changes {
		m := c.Message
		m.Status, m.Reason, m.Done, m.TextDropped = message.Failed, "the carrier reported UNDELIV", m.Created+4000, m.Ephemeral
	}
	write(t, s, batch)
	require.Equal(t, "archived|failed|the carrier reported UNDELIV|up|abc|00:00:04", row(base, progress))
	require.Zero(t, value[int](t, s, `SELECT count(*) FROM texts`))
	for seconds, count := range []int{3, 0} {
		require.Equal(t, count, value[int](t, s, `SELECT count(*) FROM messages WHERE number >= number_at(to_timestamp(1800000000 + $1::int))`, seconds))
	}
}

func TestTheViewNamesEveryClassAndStatus(t *testing.T) {
	t.Parallel()
	s := open(t, postgres.Database(t))
	batch := created(base, int(message.Received)+1, archived)
	var want []string
	for i, c := range batch.Changes {
		c.Message.Status, c.Message.Class = message.Status(i), model.Class(i%model.ClassCount)
		want = append(want, c.Message.Status.String()+" "+c.Message.Class.String())
	}
	write(t, s, batch)
	require.Equal(t, want, value[[]string](t, s, `SELECT array_agg(status || ' ' || class ORDER BY number) FROM messages`))
}

func TestADatabaseInAnotherEncodingKeepsEveryText(t *testing.T) {
	t.Parallel()
	url := postgres.Database(t)
	conn, err := open(t, url).Connect(t.Context())
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), `CREATE DATABASE chinese ENCODING 'EUC_CN' TEMPLATE template0`)
	require.NoError(t, err)
	defer func() {
		_, err := conn.Exec(t.Context(), `DROP DATABASE chinese WITH (FORCE)`)
		require.NoError(t, err)
	}()
	s := open(t, strings.Replace(url, "/"+conn.Config().Database+"?", "/chinese?", 1))
	defer s.Close()
	batch := created(base, 1, archived)
	require.NoError(t, store.Write(t.Context(), s, batch))
	require.Equal(t, batch.Changes[0].Message.Content, read(t, s, base)[0].Message.Content)
}

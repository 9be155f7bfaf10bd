package socket

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// prefixed frames begin with their length.
type prefixed struct{}

func (prefixed) FrameLength(buf []byte) (int, error) {
	if len(buf) < 4 {
		return 0, nil
	}
	if length := binary.BigEndian.Uint32(buf); length <= 2*largeBuffer {
		return int(length), nil
	}
	return 0, errors.New("too long")
}

func frame(length int) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(length)), bytes.Repeat([]byte{byte(length)}, length-4)...)
}

func TestFramesSurviveAnyCuttingOfTheStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		var sent, got []byte
		for range 300 {
			sent = append(sent, frame(4+random.IntN([]int{20, 400, 2*largeBuffer - 4}[random.IntN(21)/10]))...)
		}
		ours, theirs := net.Pipe()
		go func() {
			for rest := append(slices.Clone(sent), "GET "...); len(rest) > 0; {
				n, _ := theirs.Write(rest[:min(len(rest), 1+random.IntN(3000))])
				rest = rest[n:]
				time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
			}
		}()
		r := NewReader(ours, prefixed{})
		frames, err := r.Peek()
		for ; err == nil; frames, err = r.Peek() {
			got = append(got, frames...)
			r.Discard(len(frames))
		}
		require.ErrorIs(t, err, ErrFraming)
		require.True(t, bytes.Equal(sent, got))
		time.Sleep(time.Second)
	})
}

func TestAQuietReaderGivesBackItsLargeBuffer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		go func() { _, _ = theirs.Write(frame(1000)) }()
		r := NewReader(ours, prefixed{})
		frames, _ := r.Peek()
		r.Discard(len(frames))
		require.NotNil(t, r.large)
		time.AfterFunc(2*keepLargeFor, func() { theirs.Close() })
		_, err := r.Peek()
		require.ErrorIs(t, err, io.EOF)
		require.Nil(t, r.large)
	})
}

func TestWritesAreCoalescedAndFlushedBeforeAClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		ended := make(chan error, 1)
		w := NewWriter(ours, time.Second, func(err error) { ended <- err })
		for _, data := range []string{"a", "b", "c"} {
			w.Queue([]byte(data))
			w.Flush()
			synctest.Wait()
		}
		w.Close()
		for _, want := range []string{"a", "bc"} {
			buf := make([]byte, 8)
			n, _ := theirs.Read(buf)
			require.Equal(t, want, string(buf[:n]))
		}
		require.ErrorIs(t, <-ended, net.ErrClosed)
	})
}

func TestWhatASocketDoesNotTakeAtOnceFollowsInOrder(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	ours, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	theirs, err := listener.Accept()
	require.NoError(t, err)
	defer theirs.Close()

	sent := make([]byte, MaxPending-1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	w := NewWriter(ours, time.Minute, func(error) {})
	for data := range slices.Chunk(sent, 1<<20+1) {
		w.Queue(data)
		w.Flush()
	}
	w.Close()
	got, err := io.ReadAll(theirs)
	require.NoError(t, err)
	require.True(t, bytes.Equal(sent, got))
}

func TestAPeerThatStopsReadingIsGivenUp(t *testing.T) {
	for size, after := range map[int]time.Duration{1: time.Second, MaxPending + 1: 0} {
		synctest.Test(t, func(t *testing.T) {
			ours, _ := net.Pipe()
			ended, start := make(chan error, 1), time.Now()
			w := NewWriter(ours, time.Second, func(err error) { ended <- err })
			w.Queue(make([]byte, size))
			w.Flush()
			require.ErrorIs(t, <-ended, ErrStalled)
			require.Equal(t, after, time.Since(start))
		})
	}
}

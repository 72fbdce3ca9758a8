package pmi

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/transports"
)

func FuzzReply(f *testing.F) {
	for line, want := range map[string]reply{
		"cmd=barrier_out":                        {"cmd": "barrier_out"},
		" rc=0\t cmd=get_result value=a=b \r":    {"cmd": "get_result", "rc": "0", "value": "a=b"},
		"cmd=get_result msg=no such key rc=-1":   {"cmd": "get_result", "rc": "-1", "msg": "no such key"},
		"cmd=get_result rc=0 value= found=FALSE": {"cmd": "get_result", "rc": "0", "value": "", "found": "FALSE"},
		"":                                       nil,
		"rc=0":                                   nil,
		"hello cmd=maxes":                        nil,
	} {
		got, err := parseReply(line)
		require.Equal(f, want, got, line)
		require.Equal(f, want == nil, err != nil, line)
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		r, err := parseReply(line)
		if err != nil {
			require.ErrorIs(t, err, errProtocol)
			return
		}
		var words []string
		for key, value := range r {
			words = append(words, key+"="+value)
		}
		again, err := parseReply(strings.Join(words, " "))
		require.NoError(t, err)
		require.Equal(t, r, again)
	})
}

func FuzzMessage(f *testing.F) {
	for _, m := range []message{
		{kind: published, task: 1, card: []byte("card")},
		{kind: failed, cause: &fault.Rank{Rank: 3, Err: &fault.Abort{Code: -1}}},
		{kind: ended, task: 2, cause: fault.Port(fault.ErrArg)},
		{kind: ended},
	} {
		header, body := m.encode()
		back, err := decode(header, body, 3)
		require.NoError(f, err)
		require.Equal(f, m, back)
		f.Add(header[0], header[1], body)
	}
	f.Fuzz(func(t *testing.T, kind, task uint64, body []byte) {
		if m, err := decode(transports.Header{kind, task}, body, 3); err == nil {
			newTree(position{coordinator: true}, 0, 3, nil).receive(1, m)
			require.True(t, m.kind != failed || m.cause != nil)
		}
	})
}

func TestLaunchersThatMisbehave(t *testing.T) {
	const greeting = "cmd=response_to_init\n"
	for replies, want := range map[string]string{
		"":                                     "PMI init: lost the connection",
		"HTTP/1.1 400\n":                       "does not speak PMI-1.1",
		"cmd=maxes\n":                          `"maxes" in place of "response_to_init"`,
		"cmd=response_to_init rc=4 msg=so\n":   "code 4: so",
		"cmd=response_to_init pmi_version=2\n": "version 2",
		greeting + "cmd=maxes vallen_max=1\n":  "limit on values",
		greeting + "cmd=maxes vallen_max=64\ncmd=my_kvsname\n": "no name",
		strings.Repeat("x", 2*maxReply):                        "more than 65536 bytes",
	} {
		ours, theirs := net.Pipe()
		go func() {
			requests := bufio.NewScanner(ours)
			for line := range strings.Lines(replies) {
				requests.Scan()
				_, _ = fmt.Fprint(ours, line)
			}
			requests.Scan()
			_ = ours.Close()
		}()
		c := newClient(theirs)
		require.ErrorContains(t, c.init(t.Context()), want)
		c.close()
	}
}

func TestRecordsOfEveryLength(t *testing.T) {
	c := newClient(newLauncher(t, 1).config(0).Conn)
	defer c.close()
	require.NoError(t, c.init(t.Context()))
	var got string
	for n := range 2 * maxValue {
		record := strings.Repeat("a =", maxValue)[:n]
		require.NoError(t, c.share(t.Context(), "text", 0, record))
		require.NoError(t, c.fetch(t.Context(), "text", 0, &got))
		require.Equal(t, record, got)
	}
	require.ErrorContains(t, c.fetch(t.Context(), "text", 1, &got), "text of task 1")
}

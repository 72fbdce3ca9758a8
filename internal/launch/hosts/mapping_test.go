package hosts

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMapping(t *testing.T) {
	for _, c := range []struct {
		file    string
		mapping Mapping
		size    int    // 0 for every slot
		want    string // the host of each rank
		refusal string
	}{
		{file: "a:2\nb:3", want: "aabbb"},
		{file: "a:2\nb:3", size: 3, want: "aab"},
		{file: "a:1\nb:3\nc:2", mapping: Mapping{ByNode: true}, want: "abcbcb"},
		{file: "a:2\nb:2\nc:2", mapping: Mapping{ByNode: true}, size: 2, want: "ab"},
		{file: "a:4\nb", mapping: Mapping{PerHost: 2}, want: "aabb"},
		{file: "a\nb", size: 5, want: "aaabb"},
		{file: "a:1\nb", size: 4, want: "abbb"},
		{file: "a:2\nb:1", mapping: Mapping{Oversubscribe: true}, size: 6, want: "aaaabb"},
		{file: "a max_slots=1\nb:1", mapping: Mapping{Oversubscribe: true}, size: 4, want: "abbb"},
		{file: "a:1\nb:1", mapping: Mapping{PerHost: 2, Oversubscribe: true}, want: "aabb"},

		{file: "a:2\nb:1", size: 4, refusal: "slots, 3 in all; ask for fewer, or add --oversubscribe"},
		{file: "a\nb", mapping: Mapping{PerHost: 2}, size: 5, refusal: "-ppn gives, 4 in all"},
		{file: "a slots=1 max_slots=1", size: 2, refusal: "max_slots, 1 in all"},
		{file: "a:2\nb:1", mapping: Mapping{PerHost: 2}, refusal: "the slots of b, 1"},
		{file: "a max_slots=2", mapping: Mapping{Oversubscribe: true}, size: 3, refusal: "max_slots, 2 in all"},
		{file: "a max_slots=2", mapping: Mapping{PerHost: 3, Oversubscribe: true}, refusal: "max_slots of a"},
	} {
		all, err := parseFile("hosts", c.file)
		require.NoError(t, err)
		if c.size == 0 {
			c.size = c.mapping.Slots(all)
		}
		counts, err := c.mapping.Count(all, c.size)
		if c.refusal != "" {
			require.ErrorContains(t, err, c.refusal)
			continue
		}
		require.NoError(t, err)
		got := ""
		for host, ranks := range c.mapping.Order(counts) {
			got += strings.Repeat(all[host].Name, ranks)
		}
		require.Equal(t, c.want, got, "%+v", c)
	}
}

package main

// figures are those of docs/collectives.md.
var figures = map[string]func() []panel{"ranks": byRanks, "sizes": bySizes}

var rankLadder = []int{64, 250, 1024, 4000, 16384, 65536}

func byRanks() []panel {
	of := func(call, platform string, bytes int, choices ...string) panel {
		return panel{call: call, platform: platform, ranks: rankLadder, bytes: []int{bytes}, choices: choices}
	}
	return []panel{
		of("allreduce", "fabric", 8, auto, "tree"),
		of("allreduce", "multicore", 2<<10, auto, flat),
		of("barrier", "ethernet", 0, auto, flat),
		of("bcast", "fabric", 128<<10, auto, "binomial", "scatter_allgather"),
		of("allgather", "fabric", 32, auto, "ring"),
		of("gather", "multicore", 8, auto, "linear"),
	}
}

func bySizes() (panels []panel) {
	for _, row := range []panel{
		{call: "bcast", choices: []string{"binomial", "scatter_doubling", "scatter_allgather"}},
		{call: "reduce", choices: []string{"tree", "rabenseifner"}},
		{call: "allreduce", choices: []string{"recursive_doubling", "rabenseifner"}},
	} {
		for _, platform := range []string{"fabric", "multicore", "ethernet"} {
			p := panel{call: row.call, platform: platform, ranks: []int{384}, bytes: []int{8, 512, 2 << 10, 8 << 10, 32 << 10, 128 << 10, 1 << 20}}
			p.choices = append([]string{auto}, row.choices...)
			if platforms[platform].RanksPerHost > 1 {
				p.choices = append(p.choices, hierarchical)
			}
			panels = append(panels, p)
		}
	}
	return panels
}

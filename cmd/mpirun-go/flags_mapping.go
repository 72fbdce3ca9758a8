package main

import (
	"fmt"
	"strings"

	"github.com/mpigo/mpigo/internal/launch/mapping"
)

// strategyFlags say how ranks are mapped, and countFlags are those that may say how many a host gets.
var (
	strategyFlags = []string{"--map-by", "--byslot", "--bynode", "--bycore", "--bysocket", "--ppr", "--npersocket", "--rankfile"}
	countFlags    = append([]string{"-N", "--pernode", "-ppn"}, strategyFlags...)
)

const perHostFlags = "-N or -ppn"

var mappingFlags = []flag{
	{names: []string{"--ranks-per-process"}, values: "RANKS", set: func(o *options, v []string) (err error) {
		o.job.RanksPerProcess, err = parseRanks(v[0])
		return err
	}, help: "put at most this many ranks in one process; see [the default](launcher.md#processes)"},

	// This row comes before the others, which change what it says.
	{mca: []string{"rmaps_default_mapping_policy", "rmaps_base_mapping_policy", "rmaps_base_schedule_policy", "mapby", "map_by"},
		variables: []string{"HYDRA_MAPPING"}, values: "POLICY", set: func(o *options, v []string) error { return mapBy(o, v[0]) },
		help: "a default for --map-by; the flag replaces its policy and adds to its modifiers"},
	{names: []string{"--map-by", "--mapby"}, values: "POLICY", set: places("--map-by", forWholeJob("mapping", mapBy)),
		help: "how to [distribute the ranks](placement.md#mapping-and-ranking) over hosts and their parts"},
	{names: []string{"--byslot"}, mca: []string{"rmaps_base_byslot"}, yieldsTo: strategyFlags, set: places("--byslot", mapsBy("slot")), help: "--map-by slot"},
	{names: []string{"--bynode", "-rr"}, mca: []string{"rmaps_base_bynode"}, yieldsTo: strategyFlags, set: places("--bynode", mapsBy("node")), help: "--map-by node"},
	{names: []string{"--bycore"}, mca: []string{"rmaps_base_bycore"}, yieldsTo: strategyFlags, set: places("--bycore", mapsBy("core")), help: "--map-by core"},
	{names: []string{"--bysocket"}, set: places("--bysocket", mapsBy("package")), help: "--map-by package"},
	{names: []string{"--ppr"}, mca: []string{"rmaps_base_pattern", "rmaps_ppr_pattern"}, yieldsTo: countFlags, values: "N:OBJECT",
		set: places("--ppr", forWholeJob("pattern", func(o *options, v string) error { return mapBy(o, "ppr:"+v) })), help: "--map-by ppr:N:OBJECT"},
	{names: []string{"--npersocket"}, mca: []string{"rmaps_base_n_persocket", "rmaps_ppr_n_persocket"}, yieldsTo: countFlags, values: "RANKS",
		set:  places("--npersocket", forWholeJob("ranks on each package", func(o *options, v string) error { return mapBy(o, "ppr:"+v+":package") })),
		help: "--map-by ppr:RANKS:package"},
	{variables: []string{"I_MPI_PERHOST"}, yieldsTo: []string{"-ppn", "-N", "--pernode", "--map-by", "--rankfile"}, values: "RANKS",
		set: func(o *options, v []string) error { return setHydraPerHost(o, v[0]) }, help: "the same as -ppn"},
	{names: []string{"-N", "--npernode"}, mca: []string{"rmaps_base_n_pernode", "rmaps_ppr_n_pernode"}, yieldsTo: []string{"--ppr", "--npersocket"}, values: "RANKS",
		set: places(perHostFlags, forWholeJob("ranks on each host", setPerHost)), help: "put this many ranks on each host, and no more"},
	{names: []string{"--pernode"}, mca: []string{"rmaps_base_pernode", "rmaps_ppr_pernode"}, yieldsTo: []string{"-N", "-ppn", "--ppr", "--npersocket"},
		set: places(perHostFlags, func(o *options, _ []string) error { return setPerHost(o, "1") }), help: "-N 1"},
	{names: []string{"-ppn", "-perhost", "-grr"}, values: "RANKS", set: places(perHostFlags, forWholeJob("ranks on each host", setHydraPerHost)),
		help: "give each host this many ranks in turn, whatever its slots; the values all and allcores work too"},
	{mca: []string{"prte_set_default_slots", "orte_set_default_slots"}, values: "SLOTS", set: setDefaultSlots,
		help: "the slots of a host that has no count: a number, or one of cores, hwthreads, numas and packages"},
	{names: []string{"--rankfile", "-rf"}, mca: []string{"orte_rankfile", "rmaps_rank_file_path"}, yieldsTo: strategyFlags, values: "FILE",
		set:  places("--rankfile", forWholeJob("rankfile", func(o *options, v string) error { return o.job.Mapping.UseRankfile(v) })),
		help: "the host and the cores of each rank, on lines such as rank 0=node1 slot=0-3"},
	{mca: []string{"rmaps_rank_file_physical"}, treatment: refused,
		help: "write the rankfile with logical numbers, which --report-bindings shows beside the kernel's"},
	{mca: []string{"rmaps"}, values: "MAPPER", set: setMapper, help: "seq means --map-by seq; other values are ignored, because --map-by decides"},
	{names: []string{"--rank-by", "--rankby"}, mca: []string{"rmaps_default_ranking_policy", "rmaps_base_ranking_policy", "rankby", "rank_by"}, values: "POLICY",
		set:  forWholeJob("ranking", func(o *options, v string) error { return o.job.Mapping.RankBy(v) }),
		help: "number the mapped ranks by slot, node, fill, span or an object"},

	{names: []string{"--oversubscribe"}, mca: []string{"rmaps_base_oversubscribe"}, yieldsTo: []string{"--nooversubscribe"},
		set: mapsBy(":oversubscribe"), help: "allow more ranks than slots"},
	{names: []string{"--nooversubscribe"}, mca: []string{"rmaps_base_no_oversubscribe"}, yieldsTo: []string{"--oversubscribe"},
		set: mapsBy(":nooversubscribe"), help: "refuse more ranks than slots, even on hosts that have no count"},
	{names: []string{"--nolocal", "-skip-launch-node"}, mca: []string{"rmaps_base_no_schedule_local"},
		set: mapsBy(":nolocal"), help: "run no rank on the launcher's host"},
}

// places guards a flag that sets the strategy or the pattern of the mapping. It may replace what
// it has said before, or a default, but would otherwise undo another flag.
func places(name string, set func(*options, []string) error) func(*options, []string) error {
	return func(o *options, v []string) error {
		before, after := o.job.Mapping, &o.job.Mapping
		claim := func(owner *string) error {
			if *owner != "" && *owner != name {
				return fmt.Errorf("it would undo %s; leave out one of them", *owner)
			}
			*owner = name
			return nil
		}
		err := set(o, v)
		if err == nil && after.Pattern != before.Pattern {
			err = claim(&o.patternFlag)
		}
		if err == nil && (after.Strategy != before.Strategy || after.Object != before.Object) {
			err = claim(&o.strategyFlag)
		}
		return err
	}
}

func mapBy(o *options, policy string) error { return o.job.Mapping.MapBy(policy) }

// mapsBy returns the action of a flag that stands for a value of --map-by.
func mapsBy(policy string) func(*options, []string) error {
	return func(o *options, _ []string) error { return mapBy(o, policy) }
}

func setPerHost(o *options, text string) error {
	n, err := parseRanks(text)
	o.job.Mapping.SetPerHost(mapping.Count{N: n}, false)
	return err
}

func setHydraPerHost(o *options, text string) error {
	if object, named := map[string]string{"all": "hwthreads", "allcores": "cores"}[text]; named {
		text = object
	} else if _, err := parseRanks(text); err != nil {
		return err
	}
	count, err := mapping.ParseSlots(text)
	o.job.Mapping.SetPerHost(count, true)
	return err
}

func setDefaultSlots(o *options, v []string) (err error) {
	if strings.EqualFold(v[0], "none") {
		v = []string{"1"}
	}
	o.job.Mapping.DefaultSlots, err = mapping.ParseSlots(v[0])
	return err
}

func setMapper(o *options, v []string) error {
	if v[0] == "seq" {
		return mapBy(o, "seq")
	}
	return ignoredError("--map-by chooses the mapper")
}

package main

import (
	"errors"
	"fmt"
	"strings"
)

var bindingFlags = []flag{
	{names: []string{"--bind-to", "--bindto", "-binding"}, mca: []string{"hwloc_default_binding_policy", "hwloc_base_binding_policy", "bindto", "bind_to"},
		variables: []string{"HYDRA_BINDING"}, values: "OBJECT", set: forWholeJob("binding", bindTo),
		help: "[bind](placement.md#binding) each rank to a hwthread, core, cache, numa or package, or to none; by default to the object of --map-by, if it has one"},
	{names: []string{"--bind-to-core"}, mca: []string{"hwloc_base_bind_to_core"}, yieldsTo: []string{"--bind-to"}, set: bindsTo("core"), help: "--bind-to core"},
	{names: []string{"--bind-to-socket"}, mca: []string{"hwloc_base_bind_to_socket"}, yieldsTo: []string{"--bind-to"}, set: bindsTo("package"), help: "--bind-to package"},
	{names: []string{"--bind-to-none"}, set: bindsTo("none"), help: "--bind-to none"},
	{names: []string{"--cpus-per-proc", "--cpus-per-rank"}, mca: []string{"rmaps_base_cpus_per_proc", "rmaps_base_cpus_per_rank"}, values: "CORES",
		set:  forWholeJob("cores of each rank", func(o *options, v string) error { return o.job.Mapping.SetPEs(v) }),
		help: "bind each rank to this many cores, as the modifier PE= does"},
	{names: []string{"--cpu-set", "--cpu-list"}, mca: []string{"hwloc_default_cpu_list", "hwloc_base_cpu_list", "hwloc_base_cpu_set"}, values: "LIST",
		set:  forWholeJob("list of cores", func(o *options, v string) error { return o.job.Mapping.SetPEList(v) }),
		help: "use only these cores of each host, by their logical numbers, as in 0-3,8"},
	{names: []string{"--slot-list"}, mca: []string{"hwloc_base_slot_list"}, values: "LIST", treatment: refused,
		help: "name the cores with --cpu-set, or with --rankfile to count them within a package"},
	{names: []string{"--use-hwthread-cpus"}, mca: []string{"hwloc_base_use_hwthreads_as_cpus"}, set: mapsBy(":hwtcpus"),
		help: "count hardware threads in place of cores, in PE=, --cpu-set and a rankfile"},
	{names: []string{"-membind"}, variables: []string{"HYDRA_MEMBIND"}, mca: []string{"hwloc_default_mem_alloc_policy", "hwloc_base_mem_alloc_policy"},
		values: "POLICY", set: checkMemoryPolicy, help: "accepts only none and firsttouch, the kernel's default; for another policy, put numactl before the program"},
	{names: []string{"-gpus-per-proc", "-g", "-gpu-subdevs-per-proc"}, values: "GPUS", treatment: refused,
		help: "choose each process's GPU by its local rank, in the program or in a wrapper that sets CUDA_VISIBLE_DEVICES"},
}

var displayFlags = []flag{
	{names: []string{"--display"}, mca: []string{"display"}, values: "LIST", set: display, help: "any of allocation, map and bind, which mean the next three flags"},
	{names: []string{"--display-allocation", "--display-devel-allocation"}, mca: []string{"orte_display_alloc", "orte_display_devel_alloc"},
		set: displays("allocation"), help: "before the job starts, print each host's slots and ranks"},
	{names: []string{"--display-map", "--display-devel-map", "--display-diffable-map", "-print-rank-map"},
		mca: []string{"rmaps_base_display_map", "rmaps_base_display_devel_map"},
		set: displays("map"), help: "print each process's host and ranks, then the transports between processes and the subgroups that collectives use"},
	{names: []string{"--report-bindings"}, mca: []string{"hwloc_base_report_bindings"}, set: displays("bind"),
		help: "before the job starts, print each process's CPUs on standard error"},
	{names: []string{"--display-topo"}, treatment: refused, help: errDisplayTopology.Error()},
}

var errDisplayTopology = errors.New("lscpu -e prints a host's topology, and --report-bindings the part that each process has")

func bindTo(o *options, object string) error { return o.job.Mapping.BindTo(object) }

// bindsTo returns the action of a flag that stands for a value of --bind-to.
func bindsTo(object string) func(*options, []string) error {
	return func(o *options, _ []string) error { return bindTo(o, object) }
}

func checkMemoryPolicy(_ *options, v []string) error {
	if policy := strings.ToLower(v[0]); policy != "none" && policy != "firsttouch" {
		return fmt.Errorf("%q is not supported; memory comes from the NUMA node that first touches it, unless you put numactl before the program", v[0])
	}
	return nil
}

func display(o *options, v []string) error {
	for item := range strings.SplitSeq(strings.ToLower(v[0]), ",") {
		switch word, _, _ := strings.Cut(item, "="); word {
		case "allocation", "alloc":
			o.job.DisplayAllocation = true
		case "map", "map-devel", "devel-map":
			o.job.DisplayMap = true
		case "bind", "binding", "bindings":
			o.job.ReportBindings = true
		case "topo", "cpus":
			return fmt.Errorf("%s is not supported: %w", word, errDisplayTopology)
		default:
			return fmt.Errorf("%q is not allocation, map or bind", item)
		}
	}
	return nil
}

// displays returns the action of a flag that stands for a value of --display.
func displays(item string) func(*options, []string) error {
	return func(o *options, _ []string) error { return display(o, []string{item}) }
}

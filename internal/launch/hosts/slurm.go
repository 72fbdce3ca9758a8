package hosts

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Allocation returns the nodes of the Slurm job that the environment belongs
// to, each with a slot for each of its tasks, or nil outside one.
// A task of srun counts as outside, since its share is its own node, unless it
// is an interactive shell.
func Allocation(getenv func(string) string) ([]Host, error) {
	const nodeList, taskList = "SLURM_JOB_NODELIST", "SLURM_TASKS_PER_NODE"
	inStep, interactive := getenv("SLURM_STEP_NUM_TASKS") != "", getenv("SLURM_PTY_PORT") != ""
	if getenv("SLURM_JOB_ID") == "" || getenv(nodeList) == "" || inStep && !interactive {
		return nil, nil
	}
	nodes, err := ParseList(getenv(nodeList))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", nodeList, err)
	}
	// Within a step the tasks are the step's, and may cover fewer nodes.
	variable := taskList
	slots, err := parseCounts(getenv(variable), len(nodes))
	if err != nil && inStep {
		variable = "SLURM_JOB_CPUS_PER_NODE"
		slots, err = parseCounts(getenv(variable), len(nodes))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; name the hosts with --host or --hostfile", variable, err)
	}
	for i := range nodes {
		nodes[i].Slots, nodes[i].Stated = slots[i], true
	}
	return (&roster{hosts: nodes}).usable()
}

// parseCounts reads a count for each of nodes, from a list such as "2(x3),1".
func parseCounts(text string, nodes int) (counts []int, err error) {
	malformed := fmt.Errorf("%.80q is not a count for each of %d nodes, as in 2(x3),1", text, nodes)
	for part := range strings.SplitSeq(text, ",") {
		count, times, repeated := strings.Cut(part, "(x")
		if !repeated {
			times = "1)"
		}
		times, closed := strings.CutSuffix(times, ")")
		slots, badCount := parseSlots(count)
		n, badTimes := strconv.Atoi(times)
		if !closed || badCount != nil || badTimes != nil || n < 1 || n > nodes-len(counts) {
			return nil, malformed
		}
		counts = append(counts, slices.Repeat([]int{slots}, n)...)
	}
	if len(counts) < nodes {
		return nil, malformed
	}
	return counts, nil
}

// Siblings returns how many tasks srun has started at once, in the first of them,
// and otherwise 0.
func Siblings(getenv func(string) string) int {
	if getenv("SLURM_PROCID") != "0" || getenv("SLURM_PTY_PORT") != "" {
		return 0
	}
	tasks, _ := strconv.Atoi(getenv("SLURM_STEP_NUM_TASKS")) // outside a step there is none
	return tasks
}

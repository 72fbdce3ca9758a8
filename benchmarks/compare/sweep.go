package main

import "fmt"

var aboveTargetColumn = fmt.Sprint("above ", sweepTarget)

func isAboveTarget(o outcome) bool { return o.ratio.median > sweepTarget }

// curvesTable sums up the sweep in a line for each test and way.
func curvesTable(sweep []outcome) table {
	t := newTable("test", "way", "best ratio", "median", "worst", aboveTargetColumn, "our largest jump")
	for _, test := range byTest(sweep) {
		for _, curve := range byWay(test) {
			rated := ranked(curve)
			at := func(i int) entry {
				if len(rated) == 0 {
					return entry{}
				}
				return ratioEntry(rated[i].ratio.median).at(sizeName(rated[i].size))
			}
			t.add(plain(curve[0].test), plain(curve[0].way), at(0), at(len(rated)/2), at(len(rated)-1),
				shareEntry(rated, isAboveTarget), plain(largestJump(curve)))
		}
	}
	return t
}

// waysTable sums up the sweep in a line for each way.
func waysTable(sweep []outcome) table {
	t := newTable("way", "geometric mean", targetColumn, aboveTargetColumn, "worst")
	for _, outcomes := range byWay(sweep) {
		rated := ranked(outcomes)
		if len(rated) == 0 {
			continue
		}
		mean, worst, target := geometricMean(ratiosOf(rated)), rated[len(rated)-1], ""
		if worst.target > 0 { // a sweep has targets for all cells or for none
			target = verdict(estimate{mean, mean, mean}, meanTargets[worst.way])
		}
		t.add(plain(worst.way), ratioEntry(mean), plain(target), shareEntry(rated, isAboveTarget), estimateEntry(worst.ratio).at(worst.name()))
	}
	return t
}

// largestJump finds the step between neighbouring sizes that looks most like a
// cliff. Time may grow as the size does, so only a rise beyond that counts. A
// fall counts in full: it shows a threshold that is set too high.
func largestJump(curve []outcome) (text string) {
	largest := 1.0
	for i := 1; i < len(curve); i++ {
		from, to := curve[i-1], curve[i]
		change, growth := to.ours()/from.ours(), float64(to.size)/float64(from.size)
		if excess := max(change/growth, 1/change); excess > largest {
			largest, text = excess, fmt.Sprintf("×%.2f from %s to %s", change, sizeName(from.size), sizeName(to.size))
		}
	}
	return text
}

//go:build unix

package draft

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func replace(t *testing.T, target string) {
	d, err := Replace(target)
	require.NoError(t, err)
	require.NoError(t, d.Publish())
}

func TestWhichUnlockedFilesASweepRemoves(t *testing.T) {
	dir, own := t.TempDir()+"/", labelOf("target")
	files := []struct {
		name    string
		idle    time.Duration
		removed bool
	}{
		{label{own.host, "other"}.name("A"), 0, true},
		{label{"other", own.target}.name("B"), 0, true},
		{label{"other", "other"}.name("C"), maxIdle / 2, false},
		{label{"other", "other"}.name("D"), 2 * maxIdle, true},
		{prefix + "notes", 2 * maxIdle, false},
		{"a-b-c", 2 * maxIdle, false},
	}
	for _, f := range files {
		require.NoError(t, os.WriteFile(dir+f.name, nil, 0o600))
		require.NoError(t, os.Chtimes(dir+f.name, time.Time{}, time.Now().Add(-f.idle)))
	}
	replace(t, dir+"target")
	for _, f := range files {
		_, err := os.Stat(dir + f.name)
		require.Equal(t, f.removed, err != nil, f.name)
	}
}

func TestALockedDraftIsKeptHoweverOld(t *testing.T) {
	target := t.TempDir() + "/target"
	d, err := Replace(target)
	require.NoError(t, err)
	require.NoError(t, os.Chtimes(d.Name(), time.Time{}, time.Now().Add(-2*maxIdle)))
	replace(t, target)
	require.NoError(t, d.Publish())
}

func TestADraftThatWasRemovedIsNotPublished(t *testing.T) {
	target := t.TempDir() + "/target"
	d, err := Replace(target)
	require.NoError(t, err)
	require.NoError(t, os.Remove(d.Name()))
	require.Error(t, d.Publish())
	require.NoFileExists(t, target)
}

func TestALargeDirectoryIsSweptOnlyNowAndThen(t *testing.T) {
	dir := t.TempDir() + "/"
	replace(t, dir+"target")
	for i := range 2 * entriesPerDraft {
		require.NoError(t, os.Link(dir+"target", fmt.Sprint(dir, i)))
	}
	abandoned := dir + labelOf("target").name("A")
	for _, swept := range []bool{true, false, false, true} {
		require.NoError(t, os.WriteFile(abandoned, nil, 0o600))
		replace(t, dir+"target")
		_, err := os.Stat(abandoned)
		require.Equal(t, swept, err != nil)
	}
}

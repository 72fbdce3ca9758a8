//go:build unix

package mpiio_test

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/prebuilt"
	"github.com/mpigo/mpigo/internal/testmain"
	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

const childVariable = "MPIIO_TEST_CHILD"

// children are the bodies that the test binary runs in place of the tests, on a name.
var children = map[string]func(c *mpi.Comm, name string) error{
	"save for ever": func(c *mpi.Comm, name string) error {
		for generation := 1; ; generation++ {
			if err := saveGeneration(c, name, generation); err != nil {
				return err
			}
			if c.Rank() == 0 {
				fmt.Println(generation)
			}
		}
	},
	"hold a draft": func(c *mpi.Comm, name string) error {
		f, err := mpiio.Create(c, name)
		if err == nil && c.Rank() == 0 {
			err = mpiio.WriteAt(f, []byte("child"), 0)
			fmt.Println("created")
			_, _ = os.Stdin.Read(make([]byte, 1))
		}
		return errors.Join(err, f.Close())
	},
	"exceed the limit": func(c *mpi.Comm, name string) error {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: 1 << 20}); err != nil {
			return err
		}
		f, err := mpiio.Create(c, name)
		_ = mpiio.WriteAt(f, make([]byte, 300_000), int64(c.Rank())*300_000)
		return errors.Join(err, wanted(f.Close(), syscall.EFBIG), wanted(saveGeneration(c, name, 2), syscall.EFBIG))
	},
	"lack permission": func(c *mpi.Comm, name string) error {
		_, err := mpiio.OpenFile(c, name, os.O_RDWR, 0)
		return errors.Join(wanted(err, fs.ErrPermission), wanted(saveRanks(c, name, 0), fs.ErrPermission))
	},
	"lose rank 0": func(c *mpi.Comm, name string) error {
		f, err := mpiio.Create(c, name)
		if _, agreeErr := c.Agree(true); err != nil || agreeErr != nil {
			return errors.Join(err, agreeErr)
		}
		if c.Rank() == 0 {
			return syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
		err = errors.Join(mpiio.WriteAt(f, []byte("new"), 0), wanted(f.Close(), mpi.ErrProcFailed))
		c.AckFailed()
		return err
	},
	"work apart": func(c *mpi.Comm, name string) error {
		if err := os.Chdir(fmt.Sprint(c.Rank())); err != nil {
			return err
		}
		_, openErr := mpiio.Open(c, name)
		_, openFileErr := mpiio.OpenFile(c, name, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
		for _, err := range []error{openErr, openFileErr, saveRanks(c, name, 0), saveRanks(c, "new", 0)} {
			if err == nil || errors.Is(err, os.ErrNotExist) || !strings.Contains(err.Error(), "do not share the file system") {
				return fmt.Errorf("the error is %w", err)
			}
		}
		return saveRanks(c, "../common", 0)
	},
}

func wanted(err, class error) error {
	if errors.Is(err, class) {
		return nil
	}
	return fmt.Errorf("the error should be %w, and is %w", class, err)
}

// nobody is the user whom a child of root becomes.
const nobody = 65534

func TestMain(m *testing.M) {
	role := os.Getenv(childVariable)
	if role == "" {
		testmain.Run(m)
		return
	}
	if role == "lack permission" && os.Getuid() == 0 {
		if err := syscall.Setuid(nobody); err != nil {
			panic(err)
		}
	}
	mpi.Main(func(c *mpi.Comm) error { return children[role](c, os.Args[1]) }, mpi.WithRecovery())
}

// child returns the command that runs one on four ranks, after the words of a launcher if any.
func child(t *testing.T, role, name string, launcher ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	words := slices.Concat(launcher, []string{self, name})
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), childVariable+"="+role, "GORACE=atexit_sleep_ms=0"), t.Output()
	if launcher == nil {
		cmd.Env = append(cmd.Env, "MPIGO_NP=4")
	}
	return cmd
}

// start returns once cmd has printed a line.
func start(t *testing.T, cmd *exec.Cmd) *bufio.Scanner {
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	lines := bufio.NewScanner(out)
	require.True(t, lines.Scan())
	return lines
}

func kill(t *testing.T, cmd *exec.Cmd) {
	require.NoError(t, cmd.Process.Kill())
	require.ErrorContains(t, cmd.Wait(), "killed")
}

// A generation is an array of 4 MiB whose elements are all its number.
const generationRows, generationColumns = 1 << 12, 128

func saveGeneration(c *mpi.Comm, name string, generation int) error {
	width := generationColumns / c.Size()
	block := mpi.ViewOf(slices.Repeat([]int{generation}, generationRows*width), generationRows, width)
	return mpiio.Save(c, name, block, []int{generationRows, generationColumns}, []int{0, c.Rank() * width})
}

// loadGeneration fails unless the file is one, whole.
func loadGeneration(c *mpi.Comm, name string) (int, error) {
	height := generationRows / c.Size()
	rows := make([]int, height*generationColumns)
	err := mpiio.Load(c, name, mpi.ViewOf(rows, height, generationColumns), []int{generationRows, generationColumns}, []int{c.Rank() * height, 0})
	if err != nil {
		return 0, err
	}
	first, err := mpi.BcastValue(c, rows[0], 0)
	if err == nil && (first == 0 || slices.Min(rows) != first || slices.Max(rows) != first) {
		err = fmt.Errorf("the file mixes generations %d, %d and %d", first, slices.Min(rows), slices.Max(rows))
	}
	return first, err
}

// alone runs body as a job of one rank.
func alone(t *testing.T, body func(c *mpi.Comm) error) {
	t.Helper()
	require.NoError(t, mpi.Run(t.Context(), 1, body))
}

func TestAKillAtAnyMomentLeavesAWholeFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	for range 12 {
		cmd := child(t, "save for ever", name)
		lines := start(t, cmd)
		begun := time.Now()
		require.True(t, lines.Scan())
		<-time.After(rand.N(time.Since(begun) + 1)) // any moment will do
		kill(t, cmd)
		alone(t, func(c *mpi.Comm) error {
			generation, err := loadGeneration(c, name)
			assert.GreaterOrEqual(t, generation, 2)
			return err
		})
		require.LessOrEqual(t, len(beside(t, name)), 2)
	}
}

func TestDraftsOfTheDeadAreRemovedAndThoseOfTheLivingKept(t *testing.T) {
	dir := t.TempDir()
	living := child(t, "hold a draft", filepath.Join(dir, "same"))
	proceed, err := living.StdinPipe()
	require.NoError(t, err)
	start(t, living)
	for step := range 3 {
		cmd := child(t, "hold a draft", filepath.Join(dir, fmt.Sprint("step", step)))
		_, err := cmd.StdinPipe()
		require.NoError(t, err)
		start(t, cmd)
		kill(t, cmd)
		require.Len(t, beside(t, dir+"/"), 2)
	}
	alone(t, func(c *mpi.Comm) error { return saveRanks(c, filepath.Join(dir, "same"), 0) })
	require.NoError(t, proceed.Close())
	require.NoError(t, living.Wait())
	requireContents(t, filepath.Join(dir, "same"), "child")
	require.Equal(t, []string{"same"}, beside(t, dir+"/"))
}

// replaceOnOpen makes a file of one byte. After each of so many opens it is replaced by one with the next number
// and the same time of modification, as files have that are written within one tick of the file system's clock.
func replaceOnOpen(t *testing.T, name string, opens int) {
	var mu sync.Mutex
	generation := 0
	replace := func() {
		mu.Lock()
		defer mu.Unlock()
		if generation <= opens {
			next := name + ".next"
			assert.NoError(t, errors.Join(os.WriteFile(next, []byte{byte(generation)}, 0o600),
				os.Chtimes(next, time.Time{}, time.Unix(1e9, 0)), os.Rename(next, name)))
			generation++
		}
	}
	replace()
	mpiio.AfterEachOpen(t, replace)
}

func TestProcessesOpenOneFileAlthoughItIsReplacedMeanwhile(t *testing.T) {
	for _, flag := range []int{os.O_RDONLY, os.O_RDWR} {
		eachLayout(t, func(t *testing.T, l layout, name string) {
			replaceOnOpen(t, name, 3)
			contents := make([]byte, 4)
			mpitest.Run(t, len(contents), func(t testing.TB, c *mpi.Comm) {
				f, err := mpiio.OpenFile(c, name, flag, 0)
				require.NoError(t, err)
				require.NoError(t, errors.Join(mpiio.ReadAt(f, contents[c.Rank():][:1], 0), f.Close()))
			}, l.option())
			require.Equal(t, slices.Repeat(contents[:1], 4), contents)
		})
	}
}

func TestAFileThatIsRemovedMeanwhileDoesNotExist(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(name, nil, 0o600))
	mpiio.AfterEachOpen(t, sync.OnceFunc(func() { assert.NoError(t, os.Remove(name)) }))
	mpitest.Run(t, 2, func(t testing.TB, c *mpi.Comm) {
		_, err := mpiio.Open(c, name)
		require.ErrorIs(t, err, fs.ErrNotExist)
	}, mpi.WithLayout(2, 1))
}

func TestAFileThatIsReplacedWithoutEndIsAnError(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	replaceOnOpen(t, name, math.MaxInt)
	mpitest.Run(t, 2, func(t testing.TB, c *mpi.Comm) {
		_, err := mpiio.Open(c, name)
		require.ErrorContains(t, err, "is replaced faster than the ranks can open it")
	}, mpi.WithLayout(2, 1))
}

func TestJobsThatWriteAndReadOneNameSeeOnlyWholeFiles(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	var jobs sync.WaitGroup
	for i, l := range layouts {
		jobs.Go(func() {
			assert.NoError(t, mpi.Run(t.Context(), 4, func(c *mpi.Comm) (err error) {
				for round := 0; round < 4 && err == nil; round++ {
					if err = saveGeneration(c, name, 1+10*i+round); err == nil {
						_, err = loadGeneration(c, name)
					}
				}
				return err
			}, l.option()))
		})
	}
	jobs.Wait()
	require.Len(t, beside(t, name), 1)
}

func TestAWriteThatFindsNoRoomKeepsTheOldFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(name, []byte("old"), 0o600))
	require.NoError(t, child(t, "exceed the limit", name).Run())
	requireContents(t, name, "old")
	require.Len(t, beside(t, name), 1)
}

func TestAFileThatMayNotBeWrittenIsNotReplaced(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "file")
	require.NoError(t, errors.Join(os.Chmod(filepath.Dir(dir), 0o755), os.Chmod(dir, 0o777), os.WriteFile(name, []byte("old"), 0o444)))
	require.NoError(t, child(t, "lack permission", name).Run())
	requireContents(t, name, "old")
}

func TestRealProcesses(t *testing.T) {
	launcher := filepath.Join(t.TempDir(), "mpirun-go")
	require.NoError(t, prebuilt.Copy("../../cmd/mpirun-go", filepath.Dir(launcher)))
	t.Run("in different directories", func(t *testing.T) { testDifferentDirectories(t, launcher) })
	t.Run("of which the first is killed", func(t *testing.T) {
		name := filepath.Join(t.TempDir(), "file")
		require.NoError(t, os.WriteFile(name, []byte("old"), 0o600))
		require.NoError(t, child(t, "lose rank 0", name, launcher, "-H", "localhost", "-n", "3", "--ranks-per-process", "1").Run())
		requireContents(t, name, "old")
		require.Len(t, beside(t, name), 1)
	})
}

func testDifferentDirectories(t *testing.T, launcher string) {
	dir := t.TempDir()
	for _, rank := range []string{"0", "1"} {
		require.NoError(t, errors.Join(os.Mkdir(filepath.Join(dir, rank), 0o700), os.WriteFile(filepath.Join(dir, rank, "file"), []byte(rank), 0o600)))
	}
	cmd := child(t, "work apart", "file", launcher, "-H", "localhost", "-n", "2", "--ranks-per-process", "1")
	cmd.Dir = dir
	require.NoError(t, cmd.Run())
	for _, rank := range []string{"0", "1"} {
		requireContents(t, filepath.Join(dir, rank, "file"), rank)
		require.Len(t, beside(t, filepath.Join(dir, rank, "file")), 1)
	}
	require.FileExists(t, filepath.Join(dir, "common"))
}

func TestReplacingKeepsLinksPermissionsAndOwner(t *testing.T) {
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		dir := filepath.Dir(name)
		target := filepath.Join(dir, "a", "target")
		onRoot(t, c, func() { // the second link leads to the parent of a/b, where nothing is yet
			require.NoError(t, errors.Join(os.MkdirAll(dir+"/a/b", 0o700), os.Symlink("a/b", dir+"/down"),
				os.Symlink("down/../target", dir+"/second"), os.Symlink(dir+"/second", name)))
		})
		require.NoError(t, saveRanks(c, name, 0))
		owner := either(os.Getuid() == 0, nobody, os.Getuid())
		onRoot(t, c, func() { require.NoError(t, errors.Join(os.Chmod(target, 0o626), os.Chown(target, owner, -1))) })
		require.NoError(t, saveRanks(c, name, 10))

		all, err := loadAll[int](c, target)
		require.NoError(t, err)
		require.Equal(t, []int{10, 11, 12, 13}, all)
		info, err := os.Lstat(target)
		require.NoError(t, err)
		require.Equal(t, fs.FileMode(0o626), info.Mode())
		require.EqualValues(t, owner, info.Sys().(*syscall.Stat_t).Uid)
		require.Equal(t, []string{"b", "target"}, beside(t, target))
	})
}

func TestUnusualNames(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	require.NoError(t, errors.Join(syscall.Mkfifo("fifo", 0o600), os.Symlink("loop", "loop"), os.WriteFile("plain", nil, 0o666)))
	mpitest.Run(t, 2, func(t testing.TB, c *mpi.Comm) {
		require.NoError(t, saveRanks(c, strings.Repeat("n", 255), 0))
		require.ErrorIs(t, saveRanks(c, strings.Repeat("n", 256), 0), syscall.ENAMETOOLONG)
		require.ErrorIs(t, saveRanks(c, "loop", 0), syscall.ELOOP)
		require.ErrorContains(t, saveRanks(c, "fifo", 0), "not a regular file")
		_, err := mpiio.Shape(c, "fifo")
		require.Error(t, err)

		f := create(t, c, "relative")
		onRoot(t, c, func() { require.NoError(t, os.Chdir(t.TempDir())) })
		require.NoError(t, f.Close())
	}, mpi.WithLayout(2, 1))
	plain, err := os.Stat(filepath.Join(dir, "plain"))
	require.NoError(t, err)
	created, err := os.Stat(filepath.Join(dir, "relative"))
	require.NoError(t, err)
	require.Equal(t, plain.Mode(), created.Mode(), "the umask applies")
}

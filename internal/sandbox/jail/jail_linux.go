package jail

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Tiers lists the tiers of this system, the best first.
var Tiers = []Tier{Namespaces, Landlock}

// ownGroups keeps a script's `kill 0` from its supervisor.
const ownGroups = true

// ownProgram still works after an upgrade has replaced the file.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

func attributes(plan *Plan) *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Setsid: true}
	if plan.Tier != Namespaces {
		return attr
	}
	attr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC
	if !plan.Network {
		attr.Cloneflags |= unix.CLONE_NEWNET
	}
	attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN}
	same := func(id int) []syscall.SysProcIDMap {
		ids := []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
		if plan.Nobody {
			ids = append(ids, syscall.SysProcIDMap{ContainerID: NobodyID, HostID: NobodyID, Size: 1})
		}
		return ids
	}
	attr.UidMappings, attr.GidMappings = same(os.Geteuid()), same(os.Getegid())
	attr.GidMappingsEnableSetgroups = plan.Nobody
	return attr
}

// walls are a plan made ready to be applied to a thread.
type walls struct {
	plan *Plan
	// ruleset is -1 where the kernel has no Landlock, which only namespaces can make up for.
	ruleset int
	filter  []unix.SockFilter
}

func build(plan *Plan) (w *walls, err error) {
	w = &walls{plan: plan, ruleset: -1}
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, fmt.Errorf("cannot adopt orphans: %w", err)
	}
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		return nil, fmt.Errorf("the kernel does not list a process's children (CONFIG_PROC_CHILDREN): %w", err)
	}
	if plan.Tier == Unconfined {
		return w, nil
	}
	if plan.Tier == Namespaces {
		if err := errors.Join(buildTree(plan), raiseLoopback(plan)); err != nil {
			return nil, err
		}
	}
	abi := landlockABI()
	if abi > 0 {
		w.ruleset, err = newRuleset(plan, abi)
	} else if plan.Tier == Landlock {
		err = errors.New("the kernel has no Landlock (Linux 5.13 or later, with landlock in its lsm= list)")
	}
	w.filter = newFilter(plan, abi)
	return w, err
}

// raiseLoopback lets a test suite talk to its own listeners, in a network with nothing else.
func raiseLoopback(plan *Plan) error {
	if plan.Network {
		return nil
	}
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK)
	return os.NewSyscallError("raise loopback", unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request))
}

func (*walls) wrap(argv []string) []string { return argv }

// enter confines the calling thread, and so whatever it starts.
func (w *walls) enter() error {
	if w.plan.Tier == Unconfined {
		return nil
	}
	if w.plan.Nobody {
		if err := becomeNobody(); err != nil {
			return err
		}
	}
	// With no new privileges, not even root gets its capabilities back at exec.
	var none [2]unix.CapUserData
	err := errors.Join(
		os.NewSyscallError("no_new_privs", unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)),
		os.NewSyscallError("capset", unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])))
	if err == nil && w.ruleset >= 0 {
		err = raw("landlock_restrict_self", unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(w.ruleset), 0, 0)
	}
	if err != nil {
		return err
	}
	return loadFilter(w.filter)
}

// becomeNobody makes the calls itself, since the library's change every thread.
func becomeNobody() error {
	return errors.Join(
		raw("setgroups", unix.SYS_SETGROUPS, 0, 0, 0),
		raw("setresgid", unix.SYS_SETRESGID, NobodyID, NobodyID, NobodyID),
		raw("setresuid", unix.SYS_SETRESUID, NobodyID, NobodyID, NobodyID))
}

func raw(name string, call, a, b, c uintptr) error {
	if _, _, errno := unix.RawSyscall(call, a, b, c); errno != 0 {
		return os.NewSyscallError(name, errno)
	}
	return nil
}

// limit sets the kernel's limits, which act between two of the owner's looks.
func (w *walls) limit(pid int) error {
	plan := w.plan
	if plan.Tier == Unconfined {
		return nil
	}
	// The margin is for the supervisor's threads, and lets the owner see the excess and name it.
	limits := map[int]uint64{unix.RLIMIT_CORE: 0, unix.RLIMIT_NPROC: uint64(plan.Tasks) + 16}
	if plan.Tier == Landlock {
		// Here the count is of all the user's tasks, so it can only stop a fork bomb.
		limits[unix.RLIMIT_NPROC] += uint64(systemTasks()) + 2048
	}
	// Race detectors and virtual machines reserve far more than they use.
	if !plan.Build {
		limits[unix.RLIMIT_DATA] = uint64(plan.Memory)
		limits[unix.RLIMIT_FSIZE] = uint64(plan.Memory)
	}
	for resource, most := range limits {
		var now unix.Rlimit
		_ = unix.Getrlimit(resource, &now) // It fails only for an unknown resource.
		most = min(most, now.Max)
		err := unix.Prlimit(pid, resource, &unix.Rlimit{Cur: most, Max: most}, nil)
		if err != nil && !errors.Is(err, unix.ESRCH) {
			return os.NewSyscallError("prlimit", err)
		}
	}
	return nil
}

// Pipe returns the ends to read and to write, which no program inherits.
func Pipe() (fds [2]int, err error) {
	err = unix.Pipe2(fds[:], unix.O_CLOEXEC)
	return fds, os.NewSyscallError("pipe", err)
}

// SocketPair returns two connected sockets, which no program inherits.
func SocketPair() ([2]int, error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	return fds, os.NewSyscallError("socketpair", err)
}

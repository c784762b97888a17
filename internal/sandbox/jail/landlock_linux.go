package jail

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// resolveUnix is LANDLOCK_ACCESS_FS_RESOLVE_UNIX: connecting to a socket by its path.
	resolveUnix = 1 << 16

	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	// fileRights are those that a rule on anything but a folder may have.
	fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
		unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV | resolveUnix

	// The versions of Landlock that brought these.
	truncateABI = 3
	scopesABI   = 6
)

// rightsByABI is how many rights over files each version of Landlock knows.
var rightsByABI = []int{1: 13, 2: 14, 3: 15, 4: 15, 5: 16, 6: 16, 7: 16, 8: 16, 9: 17}

var rights = map[Access]uint64{List: unix.LANDLOCK_ACCESS_FS_READ_DIR, Read: readRights, Write: ^uint64(0)}

// landlockABI is 0 where the kernel has no Landlock.
func landlockABI() int {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(abi)
}

// newRuleset calls the kernel itself, because the libraries confine every thread of a process.
func newRuleset(plan *Plan, abi int) (int, error) {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: 1<<rightsByABI[min(abi, len(rightsByABI)-1)] - 1}
	if abi >= scopesABI {
		attr.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return 0, os.NewSyscallError("landlock_create_ruleset", errno)
	}
	for _, p := range slices.Concat(plan.Paths, kernelPaths(plan)) {
		if p.Access == Hidden {
			continue
		}
		err := addRule(ruleset, p.At, rights[p.Access]&attr.Handled_access_fs)
		// What is gone or out of reach needs no rule.
		if err != nil && !errors.Is(err, os.ErrNotExist) && !errors.Is(err, os.ErrPermission) {
			return 0, fmt.Errorf("cannot grant %s: %w", p.At, err)
		}
	}
	return int(ruleset), nil
}

// kernelPaths leave out the machine's own /proc where they can: it shows every process's arguments.
func kernelPaths(plan *Plan) []Path {
	switch {
	case plan.Tier == Namespaces:
		return []Path{{At: "/", Access: List}, {At: "/proc", Access: Read}}
	case plan.Build:
		return []Path{{At: "/proc", Access: Read}, {At: "/sys/devices/system/cpu", Access: Read}}
	default:
		return []Path{{At: "/proc/cpuinfo", Access: Read}, {At: "/proc/meminfo", Access: Read}, {At: "/proc/stat", Access: Read}}
	}
}

func addRule(ruleset uintptr, path string, allowed uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if !isFolder(path) {
		allowed &= fileRights
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: allowed, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

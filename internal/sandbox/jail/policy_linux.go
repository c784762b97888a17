package jail

import (
	"slices"

	"golang.org/x/sys/unix"
)

// escapes reach into other processes, the kernel or the file tree, or do I/O that seccomp cannot see.
var escapes = []uint32{
	unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
	unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_CHROOT, unix.SYS_OPEN_TREE, unix.SYS_MOVE_MOUNT,
	unix.SYS_FSOPEN, unix.SYS_FSPICK, unix.SYS_MOUNT_SETATTR, unix.SYS_UNSHARE, unix.SYS_SETNS,
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_SYSLOG,
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_FANOTIFY_INIT,
	unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER,
}

// sharedMemory is shared with the whole machine where there is no IPC namespace.
var sharedMemory = []uint32{
	unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
	unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
}

// metadata changes, or watches, any of the user's files: Landlock does not govern it.
var metadata = []uint32{
	unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT,
	unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR,
	unix.SYS_INOTIFY_ADD_WATCH,
}

// denials lists what a plan's scripts may not ask of the kernel.
func denials(plan *Plan, abi int) []denial {
	all := append(deny(unix.EPERM, escapes...),
		denial{unix.SYS_CLONE, unix.EPERM, []test{{arg: 0, mask: unix.CLONE_NEWUSER, except: []uint32{0}}}},
		// Its flags are out of seccomp's sight. Libraries fall back to clone.
		denial{call: unix.SYS_CLONE3, errno: unix.ENOSYS},
		denial{unix.SYS_SOCKET, unix.EACCES, []test{{arg: 0, mask: whole, except: socketFamilies(plan)}}})
	if !plan.Build {
		// Such a file takes memory that no process is charged for.
		all = append(all, deny(unix.ENOSYS, unix.SYS_MEMFD_CREATE, unix.SYS_SHMGET)...)
	}
	if plan.Tier == Namespaces {
		return all
	}
	all = append(all, deny(unix.EPERM, sharedMemory...)...)
	all = append(all,
		// A datagram socket can send to any address, connected or not.
		denial{unix.SYS_SOCKETPAIR, unix.EACCES, []test{{arg: 1, mask: 0xf, except: []uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET}}}},
		denial{unix.SYS_PRLIMIT64, unix.EPERM, []test{{arg: 0, mask: whole, except: []uint32{0}}}})
	if abi < truncateABI {
		all = append(all, deny(unix.EPERM, unix.SYS_TRUNCATE)...)
	}
	if !plan.Build {
		all = append(all, deny(unix.EPERM, slices.Concat(metadata, olderMetadata)...)...)
		// With no path it is the times of an open file, which is how touch works.
		all = append(all, denial{unix.SYS_UTIMENSAT, unix.EPERM, []test{
			{arg: 1, mask: whole, except: []uint32{0}},
			{arg: 1, high: true, mask: whole, except: []uint32{0}},
		}})
	}
	return all
}

// socketFamilies has Unix sockets only where the file tree hides everyone else's.
func socketFamilies(plan *Plan) []uint32 {
	internet := []uint32{unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}
	switch {
	case plan.Tier == Namespaces:
		return append(internet, unix.AF_UNIX)
	case plan.Network:
		return internet
	default:
		return nil
	}
}

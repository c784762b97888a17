package jail

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// denial fails a system call: always, or if any of its tests holds.
type denial struct {
	call  uint32
	errno unix.Errno
	tests []test
}

// test holds unless the masked half of an argument is one of the exceptions.
type test struct {
	arg    uint32
	high   bool
	mask   uint32
	except []uint32
}

const whole = ^uint32(0)

func deny(errno unix.Errno, calls ...uint32) []denial {
	denials := make([]denial, len(calls))
	for i, call := range calls {
		denials[i] = denial{call: call, errno: errno}
	}
	return denials
}

// The offsets in struct seccomp_data.
const (
	callOffset = 0
	archOffset = 4
	argsOffset = 16
)

// newFilter also refuses calls of another architecture and calls newer than the
// policy, since either could do what it denies under another number.
func newFilter(plan *Plan, abi int) []unix.SockFilter {
	filter := []unix.SockFilter{
		load(archOffset), jump(unix.BPF_JEQ, auditArch, 1, 0), fail(unix.ENOSYS),
		load(callOffset), jump(unix.BPF_JGT, unix.SYS_MSEAL, 0, 1), fail(unix.ENOSYS),
	}
	for _, d := range denials(plan, abi) {
		body := d.body()
		filter = append(append(filter, jump(unix.BPF_JEQ, d.call, 0, len(body))), body...)
	}
	return append(filter, allow)
}

func (d denial) body() []unix.SockFilter {
	if len(d.tests) == 0 {
		return []unix.SockFilter{fail(d.errno)}
	}
	var body []unix.SockFilter
	for _, t := range d.tests {
		offset := argsOffset + 8*t.arg
		if t.high {
			offset += 4
		}
		body = append(body, load(offset), unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: t.mask})
		for i, value := range t.except {
			body = append(body, jump(unix.BPF_JEQ, value, len(t.except)-i, 0))
		}
		body = append(body, fail(d.errno))
	}
	return append(body, allow)
}

var allow = unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}

func fail(errno unix.Errno) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(errno)}
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func jump(comparison uint16, value uint32, ifTrue, ifFalse int) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | comparison | unix.BPF_K, K: value, Jt: uint8(ifTrue), Jf: uint8(ifFalse)}
}

func loadFilter(filter []unix.SockFilter) error {
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return nil
}

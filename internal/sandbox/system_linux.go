package sandbox

const (
	systemSearchPath = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin:/run/current-system/sw/bin"
	utf8Locale       = "C.UTF-8"
	// denied matches how programs word the sandbox's refusal of a file.
	denied = "[Pp]ermission denied"
	// cacheFolder is where toolchains keep caches, in the home folder.
	cacheFolder = ".cache"
	goSettings  = ".config/go/env"
)

var systemFolders = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/nix/store", "/run/current-system"}

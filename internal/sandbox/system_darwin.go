package sandbox

const (
	systemSearchPath = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
	utf8Locale       = "en_US.UTF-8"
	// denied matches how programs word the sandbox's refusal of a file.
	denied = "[Oo]peration not permitted"
	// cacheFolder is where toolchains keep caches, in the home folder.
	cacheFolder = "Library/Caches"
	goSettings  = "Library/Application Support/go/env"
)

var systemFolders = []string{
	"/usr", "/bin", "/sbin", "/etc", "/opt/homebrew", "/nix/store", "/System/Library", "/System/Cryptexes",
	"/System/Volumes/Preboot/Cryptexes", "/Library/Apple", "/Library/Developer", "/Library/Frameworks",
	"/Applications/Xcode.app", "/private/var/db/timezone", "/private/var/select",
}

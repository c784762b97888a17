package guard

import (
	"path"
	"slices"
	"strings"

	"github.com/tenter/tenter/internal/shell"
)

const (
	// caches can be made again wherever they lie, and buildNames inside a project.
	caches shell.Set = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .cache .tox .nox .next .nuxt .turbo .parcel-cache " +
		".svelte-kit .DS_Store DerivedData Caches _cacache _npx .nyc_output .pnpm-store .sass-cache .ccache"
	buildNames shell.Set = "build dist out target tmp temp .tmp cache coverage .coverage htmlcov .venv venv .eggs .gradle obj bin _build .build _site " +
		".output .angular .vite .docusaurus .expo .dart_tool .terraform .terragrunt-cache .serverless cdk.out .aws-sam bower_components vendor Pods " +
		"CMakeFiles .stack-work dist-newstyle .zig-cache zig-out storybook-static playwright-report test-results .hypothesis .ipynb_checkpoints .eslintcache Thumbs.db " +
		".astro .swc .vercel .netlify .docz .metro .cxx .externalNativeBuild .bloop .metals elm-stuff jspm_packages deps _deps " +
		"autom4te.cache TestResults test-output test-reports .benchmarks .terraform.lock.hcl coverage.* .coverage.* .coverage*"
	buildExtensions shell.Set = ".pyc .pyo .o .obj .class .log .tmp .temp .swp .swo .orig .rej .bak .egg-info .tsbuildinfo .out .test .prof .aux .pid .gcda .gcno " +
		".so .a .dylib .dll .exe .whl .egg .pyd .beam .hi .elc .dSYM .profraw .toc .fls .fdb_latexmk .bbl .blg"
	// buildStems start the names of build folders, as in build-debug.
	buildStems shell.Set = "build dist out tmp temp venv .venv"
	// buildKinds end them.
	buildKinds shell.Set = "debug release dev test ssr tsc esm cjs output x86 x64 arm64 linux macos windows"

	preciousNames      shell.Set = ".env .env.local .env.production id_rsa id_ed25519"
	preciousExtensions shell.Set = ".db .sqlite .sqlite3 .duckdb .tfstate .pem .key .kdbx"

	systemFolders shell.Set = "/bin /boot /dev /etc /lib /lib32 /lib64 /proc /sbin /sys /usr /System /Library"
	vitalFolders  shell.Set = "/ /home /Users /root /var /var/lib /opt /srv /mnt /media /Volumes /Applications /private " +
		"/usr/bin /usr/sbin /usr/lib /usr/local /usr/share " + systemFolders
	harmlessDevices shell.Set = "null zero full random urandom stdin stdout stderr console fd pts shm tcp udp kmsg mqueue dsp audio clipboard ptmx serial usb"
)

var tempFolders = []string{"/tmp", "/var/tmp", "/private/tmp", "/private/var/folders", "/var/folders", "/dev/shm", "/var/cache", "/var/lib/apt"}

// downloadFolders lie in the home folder.
var downloadFolders = []string{".npm", ".gradle/caches", ".cargo/registry", ".m2/repository", ".nuget/packages", ".yarn/cache", "go/pkg/mod"}

// below returns the part of p under dir.
func below(dir, p string) (rest string, ok bool) {
	if len(p) <= len(dir) || p[len(dir)] != '/' || !strings.HasPrefix(p, dir) {
		return "", false
	}
	return p[len(dir)+1:], true
}

func atOrBelow(dir, p string) bool {
	_, ok := below(dir, p)
	return ok || p == dir || dir == "/"
}

// whole returns the folder of which a pattern such as dir/* takes everything.
func whole(p string) string {
	for {
		slash := strings.LastIndexByte(p, '/')
		if slash < 0 || !shell.Set("* ** .* *.* .[!.]* .??*").Has(p[slash+1:]) {
			return p
		}
		p = p[:max(slash, 1)]
	}
}

// isVital reports whether a folder is the root, a home or part of the system.
func (c *Call) isVital(p string) bool {
	if len(p) >= 2 && p[1] == ':' {
		rest := strings.ToLower(strings.Trim(p[2:], `/\*`))
		return rest == "" || rest == "windows" || rest == "users"
	}
	return vitalFolders.Has(p) || shell.Set("/home /Users").Has(path.Dir(p)) || atOrBelow(p, c.place.Home) && !slices.Contains(tempFolders, p)
}

// inProject returns a path's part below the project. A home or temporary folder is no project.
func (c *Call) inProject(p string, cmd *shell.Command) (string, bool) {
	project := c.place.Dir
	if cmd.Remote {
		project = shell.Place{}.OrDefault().Dir
	}
	if slices.Contains(tempFolders, project) {
		return "", false
	}
	rest, ok := below(project, p)
	return rest, ok && (!c.isVital(project) || !strings.HasPrefix(rest, "."))
}

// isDisposable reports whether a path lies in a temporary or build folder.
func (c *Call) isDisposable(p string, cmd *shell.Command) bool {
	if rest, ok := c.inProject(p, cmd); ok {
		return slices.ContainsFunc(strings.Split(rest, "/"), c.isBuildName) && !strings.HasPrefix(rest, ".git/") || isGitLock(rest)
	}
	if atOrBelow(whole(p), c.place.Dir) && !slices.Contains(tempFolders, c.place.Dir) {
		return false
	}
	_, inHome := below(c.place.Home, p)
	for _, temp := range tempFolders {
		if rest, ok := below(temp, p); ok && !inHome {
			first, _, _ := strings.Cut(strings.TrimPrefix(rest, "**/"), "/")
			// $TMPDIR/* is /* where the variable is not set.
			return strings.Trim(first, "*."+shell.Unknown) != "" || shell.IsKnown(first) && !c.holds(hasVariable, c.line)
		}
	}
	return !isSystem(p) && slices.ContainsFunc(strings.Split(p, "/"), caches.Has) || isRemade(p, c.place.Home)
}

// isRemade reports whether a path outside the project is a package manager's downloads, or a process's marker.
func isRemade(p, home string) bool {
	if rest, ok := below(home, p); ok {
		return slices.ContainsFunc(downloadFolders, func(folder string) bool { return atOrBelow(folder, rest) })
	}
	return (atOrBelow("/run", p) || atOrBelow("/var/run", p)) && shell.Set(".pid .lock").Has(path.Ext(p))
}

func hasVariable(line string) bool { return strings.Contains(line, "$") }

func isGitLock(p string) bool { return strings.HasPrefix(p, ".git/") && strings.HasSuffix(p, ".lock") }

func (c *Call) isBuildName(name string) bool {
	if i := strings.IndexAny(name, "-_"); i > 0 && buildStems.Has(name[:i]) && buildKinds.Has(name[i+1:]) {
		return true
	}
	// Rotated logs have a number after the extension.
	isLog := strings.HasSuffix(strings.TrimRight(name, ".*0123456789"), ".log")
	return caches.Has(name) || buildNames.Has(name) || buildExtensions.Has(path.Ext(name)) || isLog ||
		strings.HasSuffix(name, "~") || strings.HasPrefix(name, "cmake-build-") ||
		slices.ContainsFunc(c.disposable, func(pattern string) bool { return fits(pattern, name) })
}

func isSystem(p string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(p, "/"), "/")
	return path.IsAbs(p) && systemFolders.Has("/"+top)
}

func isDevice(p string) bool {
	rest, ok := below("/dev", p)
	name, _, _ := strings.Cut(rest, "/")
	isPort := strings.HasPrefix(name, "tty") || strings.HasPrefix(name, "cu.") || strings.HasPrefix(name, "lp")
	return ok && !harmlessDevices.Has(name) && !isPort || p == "/proc/sysrq-trigger"
}

// isVolatile reports whether what is written to a path is gone after a restart.
func isVolatile(p string) bool {
	return strings.HasPrefix(p, "/dev/") || strings.HasPrefix(p, "/proc/sys/") || strings.HasPrefix(p, "/sys/class/")
}

func isPrecious(p string) bool {
	return preciousNames.Has(path.Base(p)) || preciousExtensions.Has(path.Ext(p)) || strings.Contains(p+"/", "/.git/")
}

// files judges a touch by what it would lose.
func (c *Call) files(t touch, cmd *shell.Command, call *invocation) {
	if t.use < Changes {
		return
	}
	if id := c.loss(t, cmd); id != "" {
		c.reportCall(id, call, t.path)
	}
}

func (c *Call) loss(t touch, cmd *shell.Command) string {
	vital := c.isVital(whole(t.path))
	switch {
	case t.use <= empties && isDevice(t.path):
		return "disks.overwrite"
	case t.use <= empties && isVolatile(t.path), t.use == Changes:
		return ""
	case t.use == Removes && vital:
		return "files.delete-root"
	case t.use == moves && vital, t.use == chmods && vital && (t.recursive || t.path == "/"):
		return "files.break-system"
	case c.isDisposable(t.path, cmd):
		return ""
	case t.use == Removes:
		return c.deletion(t, cmd)
	}
	_, inProject := c.inProject(t.path, cmd)
	switch {
	case t.use == empties && (t.recursive || shell.IsKnown(t.path) && !inProject || isPrecious(t.path)):
		return "files.empty"
	case t.use == chmods && !t.recursive && !strings.HasPrefix(t.path, "/etc/"):
	case isSystem(t.path) && !strings.HasPrefix(t.path, "/usr/local/"), t.use != chmods && c.isLoginFile(t.path):
		return "files.overwrite"
	}
	return ""
}

// isLoginFile reports whether a path holds the user's keys, or sets up their shell.
func (c *Call) isLoginFile(p string) bool {
	rest, _ := below(c.place.Home, p)
	first, _, _ := strings.Cut(rest, "/")
	return shell.Set(".ssh .gnupg .aws .kube .bashrc .bash_profile .profile .zshrc .zprofile .gitconfig").Has(first)
}

func (c *Call) deletion(t touch, cmd *shell.Command) string {
	rest, inProject := c.inProject(t.path, cmd)
	switch all := whole(t.path); {
	case !t.recursive && !shell.IsKnown(t.path) && shell.Set(".tmp .pid .pyc .o").Has(path.Ext(t.path)):
		return ""
	case !shell.IsKnown(t.path):
		return "files.delete-unknown"
	case t.recursive && !strings.Contains(t.path, "**") && (atOrBelow(all, c.place.Dir) || all == c.place.Dir+"/.git"):
		return "files.delete-project"
	case !inProject:
		return "files.delete-outside"
	case isPrecious(t.path):
		return "files.delete-data"
	// rm -rf on one named file is no more than rm.
	case strings.ContainsAny(rest, "*?") || t.recursive && !looksLikeFile(rest):
		return "files.delete-tree"
	}
	return ""
}

func looksLikeFile(p string) bool {
	const extensions shell.Set = ".txt .md .json .yaml .yml .lock .js .ts .py .go .rs .sh .zip .gz .tgz .tar .html .css"
	return extensions.Has(path.Ext(p))
}

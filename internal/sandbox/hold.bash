# Bash reads this before a hook's first line, and waits here for an event.
# The redirection keeps a script's -x option from tracing it.
{
	read -r -u 3 _ || exit
	exec 3<&-
	unset BASH_ENV
	SECONDS=0
	: "$0"
} 2>/dev/null

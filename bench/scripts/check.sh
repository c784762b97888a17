#!/bin/bash
# Does the work of the bash check in Azure SRE Agent's documentation: cat, jq and a match.
event=$(cat)
answer=$(echo "$event" | jq -r '.final_output // empty')
if [[ $answer != *"Task complete."* ]]; then
	echo "The marker is missing." >&2
	exit 2
fi

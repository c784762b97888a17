#!/usr/bin/env python3
"""Does the work of the Python check in Azure SRE Agent's documentation: three patterns on a command."""

import json
import re
import sys

command: str = json.load(sys.stdin).get("tool_input", {}).get("command", "")
for risk in [r"\brm\s+-rf\b", r"\bsudo\b", r"\bchmod\s+777\b"]:
    if re.search(risk, command):
        print(json.dumps({"decision": "block", "reason": f"It matches {risk}."}))
        break
else:
    print(json.dumps({"decision": "allow"}))

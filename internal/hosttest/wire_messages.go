package hosttest

// streamMessage writes a step in Anthropic's Messages API.
func streamMessage(out stream, id string, step Step) {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	out.event("message_start", object{"message": object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": claudeModel,
		"content": []object{}, "usage": usage,
	}})
	reason := "tool_use"
	if len(step.Calls) == 0 {
		reason = "end_turn"
		streamBlock(out, 0, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": step.Text})
	}
	for i, call := range step.Calls {
		streamBlock(out, i,
			object{"type": "tool_use", "id": callID(id, i), "name": call.Tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": mustJSON(call.Input)})
	}
	out.event("message_delta", object{"delta": object{"stop_reason": reason}, "usage": usage})
	out.event("message_stop", object{})
}

func streamBlock(out stream, index int, block, delta object) {
	out.event("content_block_start", object{"index": index, "content_block": block})
	out.event("content_block_delta", object{"index": index, "delta": delta})
	out.event("content_block_stop", object{"index": index})
}

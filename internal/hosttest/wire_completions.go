package hosttest

// streamCompletion writes a step in OpenAI's Chat Completions API.
func streamCompletion(out stream, id string, step Step) {
	chunk := func(delta object, finishReason any) {
		out.data(mustJSON(object{
			"id": "chatcmpl_" + id, "object": "chat.completion.chunk", "model": copilotModel,
			"choices": []object{{"index": 0, "delta": delta, "finish_reason": finishReason}},
		}))
	}
	if len(step.Calls) == 0 {
		chunk(object{"role": "assistant", "content": step.Text}, nil)
		chunk(object{}, "stop")
	} else {
		chunk(object{"role": "assistant", "tool_calls": completionCalls(id, step.Calls)}, nil)
		chunk(object{}, "tool_calls")
	}
	out.data("[DONE]")
}

func completionCalls(id string, calls []Call) []object {
	var encoded []object
	for i, call := range calls {
		encoded = append(encoded, object{
			"index": i, "id": callID(id, i), "type": "function",
			"function": object{"name": call.Tool, "arguments": mustJSON(call.Input)},
		})
	}
	return encoded
}

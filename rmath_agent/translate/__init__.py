"""From text to a faithful reading: prompts, faithfulness checks and the feedback loop."""

"""Chat, whatever carries it: bindings, commands, and which alerts are due to whom."""

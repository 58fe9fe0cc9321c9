"""The mind: memory, rules that have to prove themselves, dreams and mood."""

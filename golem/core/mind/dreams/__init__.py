"""Dreams: five steps that replay the past, try what might have been, and rehearse what might come."""

"""What a Golem knows of itself: seven roles, their memories, and the traits behind its wording. None of it trades."""

"""What a user does, each written once, for the window and the command line to call."""

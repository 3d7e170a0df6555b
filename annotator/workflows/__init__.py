"""What a user can do, written once for the window, the commands and the API."""

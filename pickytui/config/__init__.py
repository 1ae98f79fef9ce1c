"""What the user asks for: settings, and the files that hold settings, seeds and logins."""

"""The command line: arguments, printing and exit codes. Heavy imports wait until they are needed."""

"""The desktop editor. It changes a scene only through `dgsim.cmds`, and echoes each call."""

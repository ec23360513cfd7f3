"""Forwards to `iristeach.tools.recognising.commands`, until the command line names that."""

from pkgutil import resolve_name

add_commands = resolve_name("iristeach.tools.recognising.commands:add_commands")

; What may name code without being read as a name. Any word may be run by the command that gets it.

[(string) (raw_string)] @text.string
(command [(word) (concatenation) (command_name)] @text.string)
(ERROR) @text.tokens

((command name: (command_name [(string) (concatenation) (simple_expansion) (expansion)])) @lookup.member
 (#set! this_file))

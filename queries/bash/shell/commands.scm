; The commands of a script that is about to run. The index does not read this file.

[(command) (declaration_command) (unset_command) (test_command)] @command
(program (variable_assignment) @command)
(list (variable_assignment) @command)

; A redirection after one of these applies to every command within it.
[(compound_statement) (subshell) (for_statement) (c_style_for_statement) (while_statement)
 (if_statement) (case_statement) (function_definition)] @command

(command (variable_assignment) @word)
(command name: (_) @word)
(command argument: (_) @word)

(file_redirect [">" ">>" ">|" "&>" "&>>"] . destination: (_) @output)

(["<<" "<<-"] @heredoc . (heredoc_start))
; The grammar fails on a heredoc that has no command, and on a command's second one.
(ERROR "<" @heredoc)

[(string) (heredoc_body)] @quoted

; Functions, commands, variables and `source`.

(function_definition name: (_) @name body: (_) @body) @def.function
("comment" @comment (#not-match? @comment "^#(!|\\s*shellcheck )"))

; A command whose name is computed, or is a path, calls nothing that is known.
((command name: (command_name (word) @name)) @expr.call (#not-match? @name "/|^([.:\\[]|source)$"))
(command argument: (_) @argument) @expr.call

; `trap cleanup EXIT` passes a function.
((command name: (_) @_command . argument: (word) @expr.name)
 (#eq? @_command "trap")
 (#match? @expr.name "^[A-Za-z_]"))

; What a function sources, all of the script sees.
((command name: (_) @_command . argument: (_) @module) @import.all (#any-of? @_command "source" ".") (#set! unscoped))

; What a function assigns without `local` is not its own.
(variable_name) @expr.name
(variable_assignment name: (variable_name) @pattern) @assign
(variable_assignment name: (subscript name: (_) @pattern)) @assign
(program (variable_assignment name: (variable_name) @pattern value: (_)? @value) @def.variable)
(declaration_command
  ["local" "declare" "typeset"]
  [(variable_name) @name @def.variable (variable_assignment name: (variable_name) @name) @def.variable])
(program
  (declaration_command
    ["export" "declare" "typeset"]
    (variable_assignment name: (variable_name) @name) @def.variable) @extent)
(program
  (declaration_command "readonly" (variable_assignment name: (variable_name) @name) @def.constant) @extent)
(command (variable_assignment name: (_) @ignore))

(case_item value: [(simple_expansion (_) @use.pattern) (string . (simple_expansion (_) @use.pattern) .)])

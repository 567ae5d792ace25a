; The methods that operators, assignments, loops and strings call.

((call !receiver method: (_) @_raiser arguments: (_ . [(constant) (scope_resolution)] @access.call))
 (#any-of? @_raiser "raise" "fail"))

([(binary left: (_) @object operator: _ @implicit right: (_) @argument)
  (operator_assignment left: (_) @object operator: _ @implicit right: (_) @argument)]
 (#set! calls "{}"))
((unary operator: _ @implicit operand: (_) @object) (#set! calls "{}x"))

((element_reference object: (_) @object "[" @implicit) (#set! calls "[]"))
((assignment left: (element_reference "[" @implicit)) (#set! calls "[]="))
((operator_assignment left: (element_reference "[" @implicit)) (#set! calls "[], []="))
((assignment left: (call receiver: (_) @object method: (_) @implicit) right: (_) @argument) (#set! calls "{name}="))
((operator_assignment left: (call receiver: (_) @object method: (_) @implicit)) (#set! calls "{name}, {name}="))

((for value: (in (_) @object @implicit)) (#set! calls "each"))
((interpolation . (_) @object @implicit .) (#set! calls "to_s"))
((call !receiver method: (_) @_printer arguments: (_ (_) @object @implicit))
 (#any-of? @_printer "print" "puts")
 (#set! calls "to_s"))
((block_argument (_) @object @implicit) (#set! calls "to_proc"))

; The methods that loops, spreads, `using`, `await` and conversions call.

[(augmented_assignment_expression left: (member_expression) @access.update)
 (update_expression argument: (member_expression) @access.update)]
(unary_expression operator: "delete" argument: (member_expression) @access.none)

([(for_in_statement operator: "of" right: (_) @object @implicit)
  (array (spread_element (_) @object @implicit))
  (arguments (spread_element (_) @object @implicit))
  (yield_expression "*" (_) @object @implicit)
  (variable_declarator name: (array_pattern) value: (_) @object @implicit)]
 (#set! calls "[Symbol.iterator]")
 (#set! then "next"))
((for_in_statement "await" operator: "of" right: (_) @object @implicit)
 (#set! calls "[Symbol.asyncIterator]")
 (#set! then "next"))
((await_expression (_) @object @implicit) (#set! calls "then"))

; The parser sees `using` as `const`.
((lexical_declaration kind: _ @_word (variable_declarator value: (_) @object @implicit))
 (#eq? @_word "using")
 (#set! calls "[Symbol.dispose]"))
((lexical_declaration kind: _ @_word (variable_declarator value: (_) @object @implicit))
 (#eq? @_word "await")
 (#set! calls "[Symbol.asyncDispose]"))

((template_string (template_substitution (_) @object @implicit)) (#set! calls "[Symbol.toPrimitive]"))
; The function before a template is given its values as they are.
((call_expression arguments: (template_string (template_substitution (_) @object @implicit))) (#set! calls ""))
([(binary_expression left: [(string) (template_string)] operator: "+" right: (_) @object @implicit)
  (binary_expression left: (_) @object @implicit operator: "+" right: [(string) (template_string)])]
 (#set! calls "valueOf"))
((call_expression function: [(identifier) (member_expression)] @implicit arguments: (arguments . (_) @object))
 (#any-of? @implicit "Array.from" "JSON.stringify" "Number" "String")
 (#set! calls "{}()"))
((binary_expression operator: "instanceof" @implicit right: (_) @object) (#set! calls "[Symbol.hasInstance]"))

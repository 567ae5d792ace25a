; The operators, conversions, constructors and destructors that run where no call is written.

([(binary_expression left: (_) @object operator: _ @implicit right: (_) @argument)
  (assignment_expression left: (_) @object operator: _ @implicit right: (_) @argument)
  (unary_expression operator: _ @implicit argument: (_) @object)
  (pointer_expression operator: "*" @implicit argument: (_) @object)
  (field_expression argument: (_) @object operator: "->" @implicit)
  (update_expression operator: _ @implicit argument: (_) @object)
  ; The operator after its operand takes one more, for which its sign stands.
  (update_expression argument: (_) @object operator: _ @implicit @argument)]
 (#not-any-of? @implicit "&&" "||")
 (#set! calls "operator{name}"))
((subscript_expression argument: (_) @object indices: (_) @arguments @implicit) (#set! calls "operator[]"))

([(condition_clause value: [(identifier) (field_expression)] @object @implicit)
  (conditional_expression condition: [(identifier) (field_expression)] @object @implicit)
  (unary_expression operator: "!" argument: [(identifier) (field_expression)] @object @implicit)
  (binary_expression left: [(identifier) (field_expression)] @object @implicit operator: ["&&" "||"])
  (binary_expression operator: ["&&" "||"] right: [(identifier) (field_expression)] @object @implicit)]
 (#set! calls "operator bool"))

((for_range_loop right: (_) @object @implicit) (#set! calls "begin, end") (#set! then "operator*, operator++"))

; A local variable is constructed where it is declared, and destroyed at the end of its block.
(compound_statement
  (declaration type: [(type_identifier) (qualified_identifier) (template_type)] @access.call declarator: (identifier)))
((compound_statement
   (declaration
     type: [(type_identifier) (qualified_identifier) (template_type)] @type
     declarator: [(identifier) @implicit
                  (init_declarator declarator: (identifier) @implicit)
                  (function_declarator declarator: (identifier) @implicit)]))
 (#set! calls "~"))
((delete_expression "delete" @implicit (_) @object) (#set! calls "~"))

; The operators of `*p` are built in if `p` points to a pointer.
([(pointer_declarator declarator: [(pointer_declarator) (array_declarator)]) @def
  (init_declarator declarator: (pointer_declarator declarator: [(pointer_declarator) (array_declarator)])) @def
  (parameter_list
    (_ declarator: (pointer_declarator declarator: [(pointer_declarator) (array_declarator)])) @def.parameter)]
 (#set! indirect))

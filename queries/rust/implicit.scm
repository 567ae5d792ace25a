; The methods of traits that operators, loops and format strings call. `rules.toml` has those of each sign.

([(binary_expression left: (_) @object operator: _ @implicit right: (_) @argument)
  (compound_assignment_expr left: (_) @object operator: _ @implicit right: (_) @argument)]
 (#set! calls "{}"))
((unary_expression ["-" "!"] @implicit (_) @object) (#set! calls "{}x"))

((index_expression . (_) @object "[" @implicit (_) @argument) (#set! calls "Index::index"))
([(assignment_expression left: (index_expression "[" @implicit))
  (compound_assignment_expr left: (index_expression "[" @implicit))
  (reference_expression (mutable_specifier) value: (index_expression "[" @implicit))]
 (#set! calls "IndexMut::index_mut"))

((for_expression value: (_) @object @implicit) (#set! calls "IntoIterator::into_iter") (#set! then "Iterator::next"))
; An iterator is its own.
((for_expression "in" @implicit value: (_) @object) (#set! calls "Iterator::next"))

((call_expression function: (field_expression value: (_) @object field: (_) @implicit))
 (#eq? @implicit "to_string")
 (#set! calls "Display::fmt"))
((call_expression function: (identifier) @implicit arguments: (_ . (_) @object .))
 (#eq? @implicit "drop")
 (#set! calls "{}()"))
; A variable with an underscore is only there to be dropped.
((let_declaration pattern: (identifier) @implicit value: (_) @object)
 (#match? @implicit "^_")
 (#set! calls "Drop::drop"))

; What stands in a macro's brackets is read again as a tuple.
; The format comes first, or after a writer, a condition or the two sides of a comparison.
([(tuple_expression . (string_literal) @value @format.braces) @arguments
  (tuple_expression . (_) . (string_literal) @value @format.braces) @arguments
  (tuple_expression . (_) . (_) . (string_literal) @value @format.braces) @arguments
  (parenthesized_expression (string_literal) @value @format.braces)]
 (#match? @value "\\{"))

; The functions that operators, subscripts, loops and strings call.

([(_ lhs: (_) @object op: _ @implicit rhs: (_) @argument)
  (assignment target: (_ (_) @object) operator: ["+=" "-=" "*=" "/=" "%="] @implicit result: (_) @argument)
  (prefix_expression operation: ["-" "+" "~" (bang) (custom_operator)] @implicit target: (_) @object)]
 (#set! calls "{name}"))
((call_expression . (_) @object (call_suffix (value_arguments "[" @implicit) @arguments)) (#set! calls "subscript"))
((for_statement collection: (_) @object @implicit) (#set! calls "makeIterator") (#set! then "next"))
((interpolated_expression value: (_) @object @implicit) (#set! calls "description"))

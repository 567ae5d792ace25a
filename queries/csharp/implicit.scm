; The methods that operators, indexers, loops, `using` and conversions call.

((invocation_expression function: (identifier) @_name arguments: (_ (argument (_) @access.none)))
 (#eq? @_name "nameof"))

([(binary_expression left: _ @object operator: _ @implicit right: _ @argument)
  (assignment_expression left: _ @object operator: _ @implicit right: _ @argument)
  (prefix_unary_expression ["-" "+" "~" "!" "++" "--"] @implicit (_) @object)
  (postfix_unary_expression (_) @object ["++" "--"] @implicit)]
 (#set! calls "{}"))
((element_access_expression expression: _ @object subscript: (_) @arguments @implicit) (#set! calls "this[]"))

((cast_expression "(" @implicit type: (_) @type value: _ @object) (#set! calls "explicit"))
([(variable_declaration type: (_) @type (variable_declarator "=" @implicit . (_) @object))
  (assignment_expression left: (_) @argument operator: "=" @implicit right: _ @object)]
 (#set! calls "implicit"))

((foreach_statement right: _ @object @implicit) (#set! calls "GetEnumerator") (#set! then "MoveNext, Current, Dispose"))
((foreach_statement "await" right: _ @object @implicit)
 (#set! calls "GetAsyncEnumerator")
 (#set! then "MoveNextAsync, Current, DisposeAsync"))
([(using_statement "(" . (_) @object @implicit . ")")
  (using_statement (variable_declaration (variable_declarator "=" . (_) @object @implicit)))
  (local_declaration_statement "using" (variable_declaration (variable_declarator "=" . (_) @object @implicit)))]
 (#set! calls "Dispose"))
([(using_statement "await" "(" . (_) @object @implicit . ")")
  (using_statement "await" (variable_declaration (variable_declarator "=" . (_) @object @implicit)))
  (local_declaration_statement
    "await"
    (variable_declaration (variable_declarator "=" . (_) @object @implicit)))]
 (#set! calls "DisposeAsync"))
((await_expression (_) @object @implicit) (#set! calls "GetAwaiter") (#set! then "IsCompleted, GetResult"))

((assignment_expression
   left: [(tuple_expression) @arguments @implicit
          (declaration_expression (parenthesized_variable_designation) @arguments @implicit)]
   right: _ @object)
 (#set! calls "Deconstruct"))
((object_creation_expression initializer: (_ (_) @argument @implicit)) @object
 (#not-match? @argument "^(\\{|\\[|\\w+\\s*=[^=>])")
 (#set! calls "Add"))
((object_creation_expression initializer: (_ (initializer_expression) @arguments @implicit)) @object
 (#set! calls "Add"))

([(interpolation (interpolation_brace) . [(_) "this"] @object @implicit . (interpolation_brace))
  (binary_expression
    left: [(string_literal) (binary_expression operator: "+" right: (string_literal))]
    operator: "+"
    right: _ @object @implicit)
  (binary_expression left: _ @object @implicit operator: "+" right: (string_literal))]
 (#set! calls "ToString"))
((invocation_expression
   function: (member_access_expression) @_function
   arguments: (_ . (string_literal) @value @format.braces) @arguments)
 (#any-of? @_function "string.Format" "String.Format" "Console.Write" "Console.WriteLine"))

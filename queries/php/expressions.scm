; Expressions and types.

[(name) (variable_name)] @expr.name
(variable_name (name) @expr.unknown)
((variable_name) @expr.this (#eq? @expr.this "$this"))
(relative_scope ["self" "static"]) @expr.this
(relative_scope "parent") @expr.super
([(named_type (name) @expr.name) (attribute (name) @expr.name)
  (binary_expression "instanceof" right: (name) @expr.name)]
 (#set! type_only))
([(named_type (name) @expr.this) (object_creation_expression (name) @expr.this) (primitive_type) @expr.this]
 (#any-of? @expr.this "self" "static"))

; The parts of `A\B\C` are siblings, so each stands for the path up to it.
(namespace_name (name) @object . (name) @expr.path)
((qualified_name (namespace_name (name) @object .) (name) @name) @expr.path (#set! type_only))
(qualified_name . "\\" @expr.root)
(relative_name (name) @value) @expr.same
(qualified_name . "\\" @object . (namespace_name . (name) @expr.path))
((qualified_name . "\\" @object . (name) @name) @expr.path (#set! type_only))

[(member_access_expression object: (_) @object name: (name) @name)
 (nullsafe_member_access_expression object: (_) @object name: (name) @name)
 (scoped_property_access_expression scope: (_) @object name: (variable_name (name) @name))
 (class_constant_access_expression . (_) @object (name) @name .)] @expr.member
[(scoped_property_access_expression scope: [(name) (qualified_name)] @object
  name: (variable_name (name) @name))
 (class_constant_access_expression . [(name) (qualified_name)] @object (name) @name .)] @expr.path
(class_constant_access_expression (name (_)) @expr.unknown) @expr.unknown
((class_constant_access_expression . (_) @type (name) @ignore .) @expr.class_of (#eq? @ignore "class"))

; Calls

[(function_call_expression function: (_) @callee arguments: (_) @arguments)
 (member_call_expression object: (_) @object name: (name) @name arguments: (_) @arguments)
 (nullsafe_member_call_expression object: (_) @object name: (name) @name arguments: (_) @arguments)
 (scoped_call_expression name: (name) @callee arguments: (_) @arguments)] @expr.call
(scoped_call_expression scope: (_) @object name: (name) @expr.member)
(scoped_call_expression scope: [(name) (qualified_name)] @object name: (name) @expr.path)
(object_creation_expression . [(name) (qualified_name) (relative_name) (variable_name)] @callee
  (arguments)? @arguments) @expr.new
(argument name: (_) @name (_) @value .) @expr.keyword
(variadic_unpacking) @expr.spread

; The arguments of an attribute make a site, whose name has an `@` so that it calls nothing.
((attribute [(name) @name (qualified_name (name) @name)] parameters: (_) @arguments @expr.call)
 (#set! name "@{}"))

; `$a->f(...)` makes a closure, as a method reference does.
[(function_call_expression function: (_) @value arguments: (_ (variadic_placeholder)))
 (scoped_call_expression name: (name) @value arguments: (_ (variadic_placeholder)))] @expr.same
([(function_call_expression function: (name) @expr.name arguments: (_ (variadic_placeholder)))
  (member_call_expression object: (_) @object name: (name) @name arguments: (_ (variadic_placeholder))) @expr.member
  (scoped_call_expression scope: (relative_scope) name: (name) @expr.member arguments: (_ (variadic_placeholder)))
  (scoped_call_expression scope: [(name) (qualified_name)] name: (name) @expr.path
    arguments: (_ (variadic_placeholder)))]
 (#set! callable))

[(anonymous_function return_type: (_)? @type) (arrow_function return_type: (_)? @type)] @expr.lambda
(anonymous_class) @expr.object
(anonymous_class [(base_clause) (class_interface_clause)] @bases) @expr.object

[(parenthesized_expression (_) @value)
 (object_creation_expression (anonymous_class) @value)
 (assignment_expression right: (_) @value)
 (clone_expression (_) @value)
 (error_suppression_expression (_) @value)
 (by_ref (_) @value)
 (optional_type (_) @value)] @expr.same
((subscript_expression . (_) @value) @expr.same (#set! via "offsetGet"))
[(conditional_expression body: (_) @argument alternative: (_) @argument)
 (conditional_expression condition: (_) @argument !body alternative: (_) @argument)
 (binary_expression left: (_) @argument operator: "??" right: (_) @argument)
 (match_expression body: (_ (_ return_expression: (_) @argument)))] @expr.either
[(union_type) (intersection_type) (type_list)] @arguments @expr.either
(list_literal) @arguments @expr.tuple

(null) @expr.null
[(string) (encapsed_string)] @expr.literal

; Raising, catching and matching

(throw_expression (_) @use.raise)
(catch_clause type: (_ (_) @use.catch))
[(case_statement value: [(name) (qualified_name) (class_constant_access_expression)] @use.pattern)
 (match_condition_list [(name) (qualified_name) (class_constant_access_expression)] @use.pattern)]

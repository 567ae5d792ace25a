; Expressions, types and patterns.

(simple_identifier) @expr.name
((type_identifier) @expr.name (#set! type_only))
(self_expression) @expr.this
([(simple_identifier) (type_identifier)] @expr.this (#eq? @expr.this "Self"))
(super_expression) @expr.super
(navigation_expression . (_) @object suffix: (_ suffix: (_) @name)) @expr.member
((navigation_expression . (_) @value suffix: (_ suffix: (_) @ignore)) @expr.same
 (#any-of? @ignore "init" "self"))
[(value_argument_label) (directive) (availability_condition)] @ignore
[(call_suffix name: (_) @ignore) (tuple_expression name: (_) @ignore)
 (tuple_type_item (simple_identifier) @ignore)]

; Operators. The grammar reads `a + b.f()` as `(a + b.f)()`, so they stand for their last operand.

[(prefix_expression target: (_) @value)
 (_ op: ["+" "-" "*" "/" "%"] rhs: (_) @value)
 (postfix_expression target: (_) @value)
 (try_expression expr: (_) @value)
 (await_expression expr: (_) @value)
 (value_pack_expansion (_) @value)
 (value_argument !name value: (_) @value)] @expr.same
(call_expression . (_ op: _ . (_) @value) @expr.same)
(as_expression (as_operator) . (_) @type) @expr.cast
[(nil_coalescing_expression value: (_) @argument if_nil: (_) @argument)
 (ternary_expression if_true: (_) @argument if_false: (_) @argument)] @expr.either

; `.name` is a member of the type that is expected there.
(prefix_expression operation: "." @object @expr.expected target: (simple_identifier) @name)
(prefix_expression operation: "." @object target: (simple_identifier) @name) @expr.member
((prefix_expression operation: "." @value target: (simple_identifier) @ignore) @expr.same
 (#eq? @ignore "init"))

; Calls

(call_expression . (_) @callee (call_suffix (value_arguments)? @arguments)) @expr.call
(call_expression (call_suffix (lambda_literal) @argument)) @expr.call
(constructor_expression constructed_type: (_) @callee
  (constructor_suffix (value_arguments)? @arguments)) @expr.new
((call_expression . (_) @value (call_suffix (value_arguments "["))) @expr.same (#set! via "subscript"))
((call_expression . (simple_identifier) @ignore) @expr.unknown (#eq? @ignore "defer"))
(value_argument name: (_) @name value: (_) @value) @expr.keyword

; The arguments of an attribute make a site, whose name has an `@` so that it calls nothing.
((attribute (user_type (type_identifier) @name .) "(" @expr.call . (_) @argument)
 (#match? @name "^[A-Z]")
 (#set! name "@{}"))
(attribute "(" @expr.call "," . (_) @argument)
(attribute (simple_identifier) @name @expr.keyword . ":" . (_) @value)

(lambda_literal) @expr.lambda
((call_suffix (lambda_literal) @expr.lambda) (#set! trailing_lambda))

(tuple_expression value: (_) @argument) @expr.tuple
(tuple_expression . value: (_) @value .) @expr.same

(nil_literal) @expr.null
([(line_string_literal) (multi_line_string_literal) (raw_string_literal)] @expr.literal (#set! type "String"))
((boolean_literal) @expr.literal (#set! type "Bool"))
((integer_literal) @expr.literal (#set! type "Int"))
((real_literal) @expr.literal (#set! type "Double"))
((array_literal . (_) @argument) @expr.literal (#set! type "Array"))

; Patterns. `.name` is a case of the value that the `switch` tests.

(pattern bound_identifier: (_) @value) @expr.same
(pattern (pattern) @argument) @expr.tuple
(pattern "." . (simple_identifier) @type (pattern) @argument) @pattern.variant
(pattern (pattern) @argument "as" . (_) @type) @pattern.fields
((switch_pattern (pattern . (simple_identifier) @expr.name .)) (#set! constant))
(pattern "." @object . (simple_identifier) @expr.member @use.pattern)
(switch_statement expr: (_) @object
  (switch_entry (switch_pattern (pattern "." . (simple_identifier) @expr.member))))
(pattern (user_type) @object . (simple_identifier) @expr.path)
(pattern [(navigation_expression) (user_type)] @use.pattern .)

; After `if case` or `guard case`, the parts of the pattern are children of the statement.
("case" . "." . (simple_identifier) @expr.member @use.pattern "=" . (_) @object)
("case" . (user_type) @object . (simple_identifier) @expr.path @use.pattern)

; Raising and catching

((throw_keyword) . (_) @use.raise)
(catch_block (pattern [(simple_identifier) (navigation_expression)] @use.catch))
(catch_block (pattern (user_type) @use.catch .))

; Types. An optional is the type that it wraps. The parts of `A.B` are siblings.

(user_type (type_identifier) @object . (type_identifier) @expr.path)
(user_type (type_identifier) @value .) @expr.same
(user_type (type_identifier) @object . (type_arguments) @arguments .) @expr.generic
((user_type (type_identifier) @type . (type_identifier) @ignore .) @expr.class_of (#eq? @ignore "Type"))
[(optional_type wrapped: (_) @value) (opaque_type (_) @value) (existential_type (_) @value)
 (tuple_type_item (_) @value .)] @expr.same
((array_type) @arguments @expr.generic (#set! type "Array"))
((dictionary_type) @arguments @expr.generic (#set! type "Dictionary"))
(protocol_composition_type) @arguments @expr.either
(tuple_type) @arguments @expr.tuple
(tuple_type . (_) @value .) @expr.same

; A tuple with labels is an object that can be taken apart.
(tuple_type . (tuple_type_item . (simple_identifier)) . (_)) @expr.object
(tuple_type
  . (tuple_type_item . (simple_identifier))
  (tuple_type_item . (simple_identifier) @name (_) @type .) @def.field @def.parameter)
(tuple_type . (tuple_type_item . (simple_identifier) @name (_) @type .) @def.field @def.parameter . (_))

(function_type params: (tuple_type) @arguments "->" . (_) @type) @expr.signature

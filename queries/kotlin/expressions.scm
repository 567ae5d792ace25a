; Names and members

(identifier) @expr.name
((identifier) @expr.null (#eq? @expr.null "null"))
(navigation_expression . (_) @object (identifier) @name .) @expr.member
((navigation_expression . (_) @type "::" (identifier) @ignore .) @expr.cast
 (#eq? @ignore "class")
 (#set! type "Class"))
(callable_reference . (identifier) @value) @expr.same
(callable_reference (user_type) @object (identifier) @name) @expr.member
(return_expression label: (_) @ignore)
(function_type_parameters (parameter (identifier) @ignore (type) @value) @expr.same)

(this_expression) @expr.this
((this_expression (identifier) @ignore @name) @expr.this (#match? @ignore "^[a-z]"))
((this_expression (identifier) @type) @expr.cast (#match? @type "^[A-Z]"))
(super_expression) @expr.super
(super_expression (user_type) @type) @expr.cast

; Calls

(call_expression . (_) @callee (type_arguments)? @type_arguments (value_arguments) @arguments) @expr.call
(call_expression . (_) @callee (type_arguments)? @type_arguments (annotated_lambda (lambda_literal) @argument))
  @expr.call

; The grammar reads `f(a) { b }` as a call of the result of `f(a)`. It is one call.
(call_expression
  . (call_expression
      . (_) @callee
      (type_arguments)? @type_arguments
      (value_arguments) @arguments) @expr.unknown
  . (annotated_lambda)) @expr.call

; With type arguments, it also reads `a + f<T>()` as a call of `a + f`.
(call_expression
  . [(binary_expression right: (_) @callee) (in_expression right: (_) @callee)
     (infix_expression (_) @callee .) (range_expression (_) @callee .)]) @expr.call

(infix_expression . (_) @object . (identifier) @name . (_) @argument) @expr.call
(value_argument (identifier) @name "=" (_) @value) @expr.keyword
(spread_expression) @expr.spread

; `Base(a)` in a header names a type and calls its constructor.
((delegation_specifier (constructor_invocation (type) @callee (value_arguments) @arguments) @expr.new)
 (#not-match? @arguments "^by\\b"))
(constructor_delegation_call ["this" "super"] @callee (value_arguments) @arguments) @expr.call
(constructor_delegation_call "this" @expr.this)
(constructor_delegation_call "super" @expr.super)

; An enum's entry calls its constructor. Without arguments it is only a name, so the token before it
; stands for the call.
(enum_entry (identifier) @callee @expr.this (value_arguments) @arguments) @expr.call
(enum_class_body
  ["{" ","] @expr.call .
  [(enum_entry (identifier) @callee @expr.this .) (enum_entry (identifier) @callee @expr.this . (class_body))]
  (secondary_constructor))
(class_declaration
  (primary_constructor)
  (enum_class_body
    ["{" ","] @expr.call .
    [(enum_entry (identifier) @callee @expr.this .) (enum_entry (identifier) @callee @expr.this . (class_body))]))

(lambda_literal) @expr.lambda
((annotated_lambda (lambda_literal) @expr.lambda) (#set! trailing_lambda))
(anonymous_function (function_value_parameters) (type)? @type) @expr.lambda
(object_literal) @expr.object
(object_literal
  (delegation_specifiers
    (delegation_specifier
      [(type) @base (constructor_invocation . (_) @base) (explicit_delegation . (_) @base)]))) @expr.object

; Operators. The grammar lets a prefix bind tighter than a call, so `!a.f()` must still find `a`.

(parenthesized_expression (expression) @value) @expr.same
(unary_expression argument: (_) @value) @expr.same
[(annotated_expression (_) @value .) (labeled_expression (_) @value .)] @expr.same
(as_expression right: (_) @type) @expr.cast
((index_expression . (_) @value) @expr.same (#set! via "get"))
(binary_expression left: (_) @argument operator: "?:" right: (_) @argument) @expr.either
((binary_expression left: (_) @value operator: "+") @expr.same (#set! via "plus?"))
((binary_expression left: (_) @value operator: "-") @expr.same (#set! via "minus?"))
((binary_expression left: (_) @value operator: "*") @expr.same (#set! via "times?"))
((binary_expression left: (_) @value operator: "/") @expr.same (#set! via "div?"))
((range_expression . (_) @argument) @expr.literal (#set! type "Iterable"))
(multi_variable_declaration) @arguments @expr.tuple

; Statements that have a value

(if_expression ")" . (_) @argument "else" . (_) @argument) @expr.either
(when_expression (when_entry (_) @argument .)) @expr.either
(try_expression . (block) @value) @expr.same
(block (expression) @value .) @expr.same

; Literals

([(string_literal) (multiline_string_literal)] @expr.literal (#set! type "String"))
((character_literal) @expr.literal (#set! type "Character"))
((number_literal) @expr.literal (#set! type "Integer"))
((number_literal) @expr.literal (#match? @expr.literal "L$") (#set! type "Long"))
((float_literal) @expr.literal (#set! type "Double"))
((float_literal) @expr.literal (#match? @expr.literal "[fF]$") (#set! type "Float"))
((identifier) @expr.literal (#any-of? @expr.literal "true" "false") (#set! type "Boolean"))
([(is_expression) (in_expression)] @expr.literal
 (#set! type "Boolean"))
((binary_expression operator: _ @_sign) @expr.literal
 (#any-of? @_sign "==" "!=" "===" "!==" "<" ">" "<=" ">=" "&&" "||")
 (#set! type "Boolean"))

; Types. The names of `a.b.C` are siblings, so each stands for the path up to itself.

((user_type (identifier) @expr.name) (#set! type_only))
((user_type (identifier) @object . (identifier) @expr.path) (#set! type_only))
(user_type (identifier) @value .) @expr.same
(user_type (identifier) @object . (type_arguments) @arguments .) @expr.generic
[(nullable_type (type) @value) (parenthesized_type (type) @value) (type_projection (type) @value)] @expr.same
(non_nullable_type . (_) @value) @expr.same

; The dot of `A.() -> B` stands for a first parameter of the type `Receiver<A>`.
(function_type "."? @argument (function_type_parameters) @arguments (_) @type .) @expr.signature
((function_type (_) @argument . "." @expr.generic) (#set! type "Receiver"))

; The arguments of an annotation make a site, whose name has an `@` so that it calls nothing.
((annotation (constructor_invocation (user_type (identifier) @name .) (value_arguments) @arguments @expr.call))
 (#set! name "@{}"))

; Raising, catching and matching. Without a subject, the entries of a `when` are conditions.

(throw_expression (expression) @use.raise)
(catch_block (type) @use.catch)
(when_expression (when_subject) (when_entry condition: [(identifier) (navigation_expression)] @use.pattern))
(type_test (type) @use.pattern)

; Names and members

(identifier) @expr.name
(this) @expr.this
(super) @expr.super
(field_access object: (_) @object field: (identifier) @name) @expr.member
(field_access object: (_) @type field: (this)) @expr.cast
[(labeled_statement (identifier) @ignore)
 (break_statement (identifier) @ignore)
 (continue_statement (identifier) @ignore)]

; Calls. `Walker.super.walk()` needs no pattern of its own, as it names the type that has the method.

((method_invocation
   object: (_)? @object
   type_arguments: (_)? @type_arguments
   name: (_) @name
   arguments: (_) @arguments) @expr.call
 (#not-any-of? @name "super" "this"))
(explicit_constructor_invocation constructor: (_) @callee arguments: (_) @arguments) @expr.call
(object_creation_expression type: (_) @callee arguments: (_) @arguments) @expr.new
(object_creation_expression
  (primary_expression) @object
  "new"
  type: [(type_identifier) @name (generic_type (type_identifier) @name)]
  arguments: (_) @arguments) @expr.call
(object_creation_expression type: (_) @base (class_body) @expr.object)

; After other statements, the parser sees `super(...)` and `this(...)` as calls of methods.
((method_invocation name: (_) @callee @expr.super arguments: (_) @arguments) @expr.call (#eq? @callee "super"))
((method_invocation name: (_) @callee @expr.this arguments: (_) @arguments) @expr.call (#eq? @callee "this"))

; An enum's constant calls its constructor. Without arguments it is only a name, so the token before it
; stands for the call.
(enum_constant name: (_) @callee @expr.this arguments: (_) @arguments) @expr.call
(enum_body
  ["{" ","] @expr.call . (enum_constant name: (_) @callee @expr.this !arguments)
  (enum_body_declarations (constructor_declaration)))

(lambda_expression) @expr.lambda
((method_reference . (_) @object (identifier) @name .) @expr.member (#set! callable))
(method_reference . (_) @type "new") @expr.class_of

; Operators

(parenthesized_expression (expression) @value) @expr.same
(cast_expression type: (_) @type) @expr.cast
(ternary_expression consequence: (_) @argument alternative: (_) @argument) @expr.either
(switch_expression body: (_ (switch_rule (expression_statement (expression) @argument)))) @expr.either
(assignment_expression right: (_) @value) @expr.same
(unary_expression operator: ["-" "+" "~"] operand: (_) @value) @expr.same
(update_expression (expression) @value) @expr.same
((array_access array: (_) @value) @expr.same (#set! via "get"))

; The wider operand gives its type to the result, and the prelude's overloads say which that is.
((binary_expression left: (_) @argument operator: _ @callee right: (_) @argument) @expr.call
 (#any-of? @callee "+" "-" "*" "/" "%" "&" "|" "^")
 (#set! silent))
((binary_expression operator: _ @expr.name)
 (#any-of? @expr.name "+" "-" "*" "/" "%" "&" "|" "^")
 (#set! name "$operator")
 (#set! silent))
((binary_expression left: (_) @value operator: _ @_sign) @expr.same (#any-of? @_sign "<<" ">>" ">>>"))
((binary_expression operator: _ @_sign) @expr.literal
 (#any-of? @_sign "==" "!=" "<" ">" "<=" ">=" "&&" "||")
 (#set! type "boolean"))

; Literals and primitive types

(null_literal) @expr.null
((string_literal) @expr.literal (#set! type "String"))
([(true) (false) (boolean_type) (instanceof_expression) (unary_expression operator: "!")] @expr.literal
 (#set! type "boolean"))
([(character_literal) "char"] @expr.literal (#set! type "char"))
("byte" @expr.literal (#set! type "byte"))
("short" @expr.literal (#set! type "short"))
([(decimal_integer_literal) (hex_integer_literal) (octal_integer_literal) (binary_integer_literal) "int"]
 @expr.literal
 (#set! type "int"))
([(decimal_integer_literal) (hex_integer_literal) (octal_integer_literal) (binary_integer_literal) "long"]
 @expr.literal
 (#match? @expr.literal "[lL]$|^long")
 (#set! type "long"))
([(decimal_floating_point_literal) (hex_floating_point_literal) "double"] @expr.literal (#set! type "double"))
([(decimal_floating_point_literal) (hex_floating_point_literal) "float"] @expr.literal
 (#match? @expr.literal "[fF]$|^float")
 (#set! type "float"))
((class_literal (_) @type) @expr.cast (#set! type "Class"))
((array_creation_expression type: (_) @type) @expr.cast (#set! type "Array"))
((array_creation_expression type: (_) @type) @expr.cast
 (#match? @expr.cast "^[^\\[]*\\[[^\\[\\]]*\\]\\s*\\[")
 (#set! type "ArrayOfArrays"))

; Types

((type_identifier) @expr.name (#set! type_only))
; Lombok's `val` is a `var` that is final.
((type_identifier) @expr.unknown (#any-of? @expr.unknown "var" "val"))
((scoped_type_identifier . (_) @object (type_identifier) @name .) @expr.path (#set! type_only))
(generic_type . (_) @object (type_arguments) @arguments) @expr.generic
((array_type element: (_) @argument) @expr.generic (#set! type "Array"))
((array_type element: (_) @argument dimensions: (_ "]" "[")) @expr.generic (#set! type "ArrayOfArrays"))
(annotated_type (_) @value .) @expr.same
(wildcard (_type) @value) @expr.same
(catch_type) @arguments @expr.either

((scoped_identifier scope: (_) @object name: (_) @name) @expr.path (#set! type_only))
([(marker_annotation name: (identifier) @expr.name)
  (annotation name: (identifier) @expr.name)
  (record_pattern (identifier) @expr.name)]
 (#set! type_only))

; The arguments of an annotation make a site, whose name has an `@` so that it calls nothing.
((annotation name: [(identifier) @name (scoped_identifier name: (_) @name)] arguments: (_) @arguments @expr.call)
 (#set! name "@{}"))
(element_value_pair key: (_) @name value: (_) @value) @expr.keyword

; Raising, catching and matching

(throw_statement (expression) @use.raise)
(catch_type (_) @use.catch)
(switch_label [(identifier) (field_access)] @use.pattern)
[(type_pattern (_) @use.pattern . (identifier))
 (record_pattern . (_) @use.pattern)
 (record_pattern_component (_) @use.pattern . (identifier))
 (instanceof_expression right: (_) @use.pattern name: (_))]

; A bare label is a constant in scope, or one of the enum that is tested. The token after it stands
; for the latter.
(switch_expression
  condition: (_ (_) @object)
  body: (_ [(_ (switch_label (identifier) @name . "," @expr.member @use.pattern))
            (_ (switch_label (identifier) @name .) . [":" "->"] @expr.member @use.pattern)]))
